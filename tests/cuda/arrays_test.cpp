// Arrays that stay on the GPU, through the C interface.
#include <dlpack/dlpack.h>

#include <cmath>
#include <numeric>
#include <thread>

#include "api/device.hpp"
#include "api/include/gyre/gyre.h"
#include "support.hpp"

namespace gyre::core::cuda::testing::through_c {
namespace {

using Array = std::shared_ptr<gyre_array>;
using Callee = std::shared_ptr<gyre_function>;
using Numbers = std::vector<double>;

/// More than the status records of a call take.
constexpr int64_t kFewBytes = 1000;

void must(gyre_status status) {
  if (status != GYRE_OK) throw std::runtime_error(gyre_last_error());
}

/// Calls a C function whose last parameter is the place for its result.
template <class Result, class Call, class... Args>
Result resultOf(Call call, Args... args) {
  Result result{};
  must(call(args..., &result));
  return result;
}

template <class Handle, class Call, class... Args>
std::shared_ptr<Handle> owned(void (*destroy)(Handle*), Call call, Args... args) {
  return {resultOf<Handle*>(call, args...), destroy};
}

template <class T>
Array arrayOf(gyre_dtype dtype, const std::vector<T>& elements) {
  const gyre_type type{dtype, 1, {static_cast<int64_t>(elements.size())}, 0};
  return owned(gyre_array_destroy, gyre_array_create, &type, elements.data(), elements.size() * sizeof(T));
}

Numbers numbersIn(const Array& array) {
  const auto type = resultOf<gyre_type>(gyre_array_type, array.get());
  Numbers numbers(static_cast<size_t>(
      std::accumulate(type.shape, type.shape + type.rank, int64_t{1}, std::multiplies())));
  must(gyre_array_copy(array.get(), GYRE_FLOAT64, numbers.data(), numbers.size() * sizeof(double)));
  return numbers;
}

std::string whereIs(const Array& array) { return resultOf<const char*>(gyre_array_device, array.get()); }

Array call(const Callee& function, const Array& input) {
  gyre_array* const inputs[]{input.get()};
  return owned(gyre_array_destroy, gyre_function_call, function.get(), 1, inputs, 1);
}

gyre_value applied(gyre_graph* graph, const char* op, const std::vector<gyre_value>& operands) {
  return resultOf<gyre_value>(gyre_apply, graph, op, operands.size(), operands.data(), nullptr);
}

gyre_value doubled(gyre_graph* graph, gyre_value x) { return applied(graph, "add", {x, x}); }

gyre_value doubledIfPositive(gyre_graph* graph, gyre_value x) {
  const gyre_value positive = applied(graph, "greater", {x, resultOf<gyre_value>(gyre_number, graph, 0)});
  must(gyre_assert(graph, positive, "not positive"));
  return doubled(graph, x);
}

/// A row for each doubling, while the sum is below 10.
gyre_value doublings(gyre_graph* graph, gyre_value x) {
  must(gyre_while_begin(graph, 1, &x, nullptr, &x));
  const gyre_value ten = resultOf<gyre_value>(gyre_number, graph, 10);
  must(gyre_while_body(graph, applied(graph, "less", {applied(graph, "sum", {x}), ten}), 1, &x));
  gyre_value results[]{doubled(graph, x), x};
  must(gyre_while_end(graph, 2, results, results));
  return results[1];
}

/// A function on the CPU of one vector of float64.
Callee functionOf(gyre_value (*record)(gyre_graph*, gyre_value)) {
  const auto graph = owned(gyre_graph_destroy, gyre_graph_create);
  const gyre_type vector{GYRE_FLOAT64, 1, {GYRE_OPEN_SIZE}, 0};
  const gyre_value y = record(graph.get(), resultOf<gyre_value>(gyre_input, graph.get(), "x", &vector));
  return owned(gyre_function_destroy, gyre_graph_finish, graph.get(), 1, &y, nullptr);
}

Callee keeping(const Callee& function, bool keeps = true) {
  return owned(gyre_function_destroy, gyre_function_keeping_outputs, function.get(), keeps);
}

/// What `gyre_device_create("cuda")` gives, for the device under test.
struct Card {
  Array put(const Array& array) const {
    return owned(gyre_array_destroy, gyre_array_on_device, array.get(), &device);
  }
  Array put(const Numbers& numbers) const { return put(arrayOf(GYRE_FLOAT64, numbers)); }
  Callee place(const Callee& function) const {
    return owned(gyre_function_destroy, gyre_function_on_device, function.get(), &device);
  }

  gyre_device device{{makeDevice(testOptions()), {}}, "cuda"};
};

/// Stands for another library, which has a vector on the GPU.
class Lender {
 public:
  explicit Lender(const Numbers& numbers)
      : source_(resultOf<DLManagedTensorVersioned*>(gyre_array_to_dlpack, own_.put(numbers).get())) {
    managed = {{1, 0}, this, giveBack, 0, source_->dl_tensor};
  }
  ~Lender() { source_->deleter(source_); }
  Lender(const Lender&) = delete;
  Lender& operator=(const Lender&) = delete;

  Array lendTo(const Card& card) {
    return owned(gyre_array_destroy, gyre_array_from_dlpack, &card.device, &managed);
  }

  DLManagedTensorVersioned managed{};
  int deletions = 0;
  std::function<void()> onDeletion = [] {};

 private:
  static void giveBack(DLManagedTensorVersioned* tensor) {
    auto& self = *static_cast<Lender*>(tensor->manager_ctx);
    ++self.deletions;
    EXPECT_EQ(stand_in::machine().contextDepth, 0) << "a deleter is called during a turn";
    self.onDeletion();
  }

  Card own_;
  DLManagedTensorVersioned* source_;
};

using CudaArrayTraffic = OnStandIn;

TEST_F(CudaArrayTraffic, ChainedCallsMoveOnlyTheirStatusWhateverTheSize) {
  const Card card;
  const Callee twice = keeping(card.place(functionOf(doubled)));
  std::vector<int64_t> moved;
  for (const size_t size : {size_t{1000}, size_t{50'000}}) {
    Array x = call(twice, card.put(Numbers(size, 1)));
    x = call(twice, x);
    const uint64_t hostBytes = gyre_memory_in_use();
    machine.counts = {};
    x = call(twice, x);
    moved.push_back(machine.counts.bytesCopied);
    EXPECT_EQ(machine.counts.allocations, 0);
    EXPECT_EQ(gyre_memory_in_use(), hostBytes);

    for (int reading = 0; reading < 2; ++reading) EXPECT_EQ(numbersIn(x), Numbers(size, 8));
    EXPECT_EQ(machine.counts.bytesCopied - moved.back(), static_cast<int64_t>(size * sizeof(double)));
  }
  EXPECT_LT(moved[0], kFewBytes);
  EXPECT_EQ(moved[0], moved[1]);
}

TEST_F(CudaArrayTraffic, BorrowingPlacingAgainAndExportingMoveNothing) {
  const Card card;
  Lender lender(Numbers(1000, 1));
  const Callee twice = keeping(card.place(functionOf(doubled)));
  call(twice, card.put(Numbers(1000, 1)));
  machine.counts = {};
  const Array x = card.put(lender.lendTo(card));
  auto* exported = resultOf<DLManagedTensorVersioned*>(gyre_array_to_dlpack, x.get());
  EXPECT_EQ(exported->dl_tensor.data, lender.managed.dl_tensor.data);
  exported->deleter(exported);
  EXPECT_EQ(machine.counts.bytesCopied, 0);
  call(twice, x);
  EXPECT_LT(machine.counts.bytesCopied, kFewBytes);
}

TEST_F(CudaArrayTraffic, AFetchThatFailedCanBeTriedAgain) {
  const Array x = Card().put({1, 2});
  machine.failingCall = machine.counts.calls;
  const void* data = nullptr;
  EXPECT_EQ(gyre_array_data(x.get(), &data), GYRE_ERROR_DEVICE);
  EXPECT_EQ(numbersIn(x), (Numbers{1, 2}));
}

TEST_F(CudaArrayTraffic, AnyFailingCallLeavesATensorDeletedOnceOrWithItsOwner) {
  const Card card;
  const Callee twice = keeping(card.place(functionOf(doubled)));
  call(twice, card.put({1, 2}));
  for (int64_t calls = 0, isThrough = 0; isThrough == 0; ++calls) {
    Lender lender({1, 2});
    const int64_t failing = machine.failingCall = machine.counts.calls + calls;
    gyre_array *input = nullptr, *output = nullptr;
    const bool isTaken = gyre_array_from_dlpack(&card.device, &lender.managed, &input) == GYRE_OK;
    if (isTaken) gyre_function_call(twice.get(), 1, &input, 1, &output);
    isThrough = machine.counts.calls <= failing;
    machine.failingCall = -1;
    gyre_array_destroy(input);
    gyre_array_destroy(output);
    EXPECT_EQ(lender.deletions, isTaken ? 1 : 0) << "call " << calls;
  }
}

TEST(CudaArrays, GoWhereverAnArrayOnTheHostDoes) {
  const Card card;
  const Callee onCpu = functionOf(doubled);
  const Array x = card.put({1, 2});
  EXPECT_EQ(whereIs(x), "cuda");
  EXPECT_EQ(numbersIn(call(keeping(onCpu), x)), (Numbers{2, 4}));
  EXPECT_EQ(numbersIn(call(card.place(onCpu), card.put(arrayOf<int32_t>(GYRE_INT32, {3, 4})))),
            (Numbers{6, 8}));

  const auto variable = owned(gyre_variable_destroy, gyre_variable_create, "v", card.put({3, 4}).get());
  must(gyre_variable_set(variable.get(), card.put({5, 6}).get()));
  EXPECT_EQ(numbersIn(owned(gyre_array_destroy, gyre_variable_get, variable.get())), (Numbers{5, 6}));

  const auto graph = owned(gyre_graph_destroy, gyre_graph_create);
  const auto constant = resultOf<gyre_value>(gyre_constant, graph.get(), x.get());
  EXPECT_EQ(resultOf<gyre_value>(gyre_constant, graph.get(), x.get()), constant);

  const auto cpu = owned(gyre_device_destroy, gyre_device_create, "cpu", nullptr);
  const Array back = owned(gyre_array_destroy, gyre_array_on_device, x.get(), cpu.get());
  EXPECT_EQ(whereIs(back), "cpu");
  EXPECT_EQ(numbersIn(back), (Numbers{1, 2}));
}

TEST(CudaArrays, AreKeptOnlyByTheFunctionsThatAskAndThoseMadeFromThem) {
  const Card card;
  const Callee kept = card.place(keeping(functionOf(doubled)));
  const Array x = arrayOf<double>(GYRE_FLOAT64, {1, 2});
  const Array first = call(kept, x);
  EXPECT_EQ(whereIs(first), "cuda");
  EXPECT_EQ(whereIs(call(keeping(kept, false), first)), "cpu");
  EXPECT_EQ(
      whereIs(call(
          owned(gyre_function_destroy, gyre_function_with_emit_handler, kept.get(), nullptr, nullptr), x)),
      "cuda");
  EXPECT_EQ(numbersIn(call(kept, first)), (Numbers{4, 8}));
  EXPECT_EQ(numbersIn(first), (Numbers{2, 4}));
}

TEST(CudaArrays, ServeAnotherDeviceAndOutliveTheirOwn) {
  const Array x = call(keeping(Card().place(functionOf(doubled))), Card().put({1, 2}));
  EXPECT_EQ(numbersIn(x), (Numbers{2, 4}));
}

TEST(CudaArrays, MayBeCollectedOrEmpty) {
  const Card card;
  const Callee collect = keeping(card.place(functionOf(doublings)));
  const Array rows = call(collect, card.put({1, 2}));
  const Array none = call(collect, card.put({10, 20}));
  EXPECT_EQ(whereIs(rows), "cuda");
  EXPECT_EQ(numbersIn(rows), (Numbers{1, 2, 2, 4}));
  EXPECT_EQ(numbersIn(none), Numbers{});

  Lender lender(Numbers{});
  const Array empty = call(keeping(card.place(functionOf(doubled))), lender.lendTo(card));
  EXPECT_EQ(whereIs(empty), "cuda");
  EXPECT_NO_THROW(resultOf<const void*>(gyre_array_data, empty.get()));
  EXPECT_EQ(lender.deletions, 1);
}

TEST(CudaArrays, GiveAllThreadsOneCopy) {
  const Array x = Card().put(Numbers(10'000, 1));
  std::array<const void*, 4> copies{};
  std::vector<std::thread> threads;
  for (const void*& copy : copies) threads.emplace_back(gyre_array_data, x.get(), &copy);
  for (std::thread& thread : threads) thread.join();
  for (const void* copy : copies) EXPECT_EQ(copy, resultOf<const void*>(gyre_array_data, x.get()));
}

TEST(CudaArrays, AreBorrowedFromAnOffsetUntilTheLastExportIsDeleted) {
  const Card card;
  Lender lender({1, 2, 3});
  int64_t size = 2;
  lender.managed.dl_tensor.shape = &size;
  lender.managed.dl_tensor.byte_offset = sizeof(double);
  Array x = lender.lendTo(card);
  EXPECT_EQ(numbersIn(call(card.place(functionOf(doubled)), x)), (Numbers{4, 6}));
  EXPECT_EQ(numbersIn(x), (Numbers{2, 3}));
  auto* exported = resultOf<DLManagedTensorVersioned*>(gyre_array_to_dlpack, x.get());
  EXPECT_EQ(exported->dl_tensor.device.device_type, kDLCUDA);
  x.reset();
  EXPECT_EQ(lender.deletions, 0);
  exported->deleter(exported);
  EXPECT_EQ(lender.deletions, 1);
}

TEST(CudaArrays, AreNotBorrowedFromTheHostsMemory) {
  const Card card;
  Lender lender({1, 2});
  double onHost[2]{};
  lender.managed.dl_tensor.data = onHost;
  gyre_array* array = nullptr;
  EXPECT_EQ(gyre_array_from_dlpack(&card.device, &lender.managed, &array), GYRE_ERROR_VALUE);
  EXPECT_EQ(lender.deletions, 0);
}

TEST(CudaArrays, AreGivenBackOnceAndUnderNoLockHoweverARunEnds) {
  enum class End : uint8_t { done, failed, aborted, dropped };
  const Card card;
  const Callee checked = keeping(card.place(functionOf(doubledIfPositive)));
  const Array other = card.put({1, 2});
  for (const End end : {End::done, End::failed, End::aborted, End::dropped}) {
    Lender lender({1, end == End::failed ? -2.0 : 2.0});
    // It would wait for ever if the deleter's thread held the lock of the plans or of the GPU.
    lender.onDeletion = [&] { std::thread([&] { call(checked, other); }).join(); };
    Array x = lender.lendTo(card);
    gyre_array* const inputs[]{x.get()};
    auto run = owned(gyre_run_destroy, gyre_run_create, checked.get(), 1, inputs);
    x.reset();
    EXPECT_EQ(lender.deletions, 0);
    if (end == End::aborted) gyre_run_abort(run.get());
    if (int32_t done = 0; end != End::dropped) {
      EXPECT_EQ(gyre_run_advance(run.get(), INFINITY, &done) == GYRE_OK, end == End::done);
    }
    run.reset();
    EXPECT_EQ(lender.deletions, 1);
  }
}

}  // namespace
}  // namespace gyre::core::cuda::testing::through_c
