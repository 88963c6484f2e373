#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "api_programs.h"
#include "gyre/cpp/error.hpp"

namespace {

using gyre::detail::create;
using gyre::detail::fetch;
using gyre::detail::Owned;
using Numbers = std::vector<double>;

constexpr gyre_type kScalar{GYRE_FLOAT64, 0, {}, 0};

testing::AssertionResult fails(gyre_status status, gyre_status expected, const std::string& words) {
  const std::string message = gyre_last_error();
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << gyre_status_name(status) << ", after: " << message;
}

Numbers answersOf(gyre_status (*program)(double*), size_t count) {
  Numbers answers(count);
  EXPECT_EQ(program(answers.data()), GYRE_OK) << gyre_last_error();
  return answers;
}

TEST(CProgram, LoopUsesAnOuterValue) { EXPECT_EQ(answersOf(count_to_ten, 2), (Numbers{10, 0})); }

TEST(CProgram, LoopTrainsOuterWeights) {
  // Each trip halves the distance.
  EXPECT_EQ(answersOf(train_outer_weights, 4), (Numbers{7.0 / 8, 14.0 / 8, 63.0 / 64, 126.0 / 64}));
}

TEST(CProgram, Recomputes) { EXPECT_EQ(answersOf(recompute_in_scan, 6), (Numbers{0, 0, 0, 1, 4, 9})); }
TEST(CProgram, BatchesSavesAndLoads) { EXPECT_EQ(answersOf(batch_collatz, 3), (Numbers{0, 8, 111})); }
TEST(CProgram, Differentiates) { EXPECT_EQ(answersOf(differentiate_cube, 3), (Numbers{12, 120, 36})); }
TEST(CProgram, Collects) { EXPECT_EQ(answersOf(collect_powers, 3), (Numbers{1, 3, 9})); }

Owned<gyre_array> scalar(double number) {
  return create<gyre_array>(gyre_array_create, &kScalar, &number, sizeof number);
}

double numberIn(const Owned<gyre_array>& array) {
  double number = NAN;
  EXPECT_EQ(gyre_array_copy(array.get(), GYRE_FLOAT64, &number, sizeof number), GYRE_OK);
  return number;
}

/// A graph with an input `x`, and a variable `v` that holds 5.
class CInterface : public testing::Test {
 protected:
  gyre_value number(double value) { return fetch<gyre_value>(gyre_number, g, value); }
  gyre_value apply(const char* op, std::vector<gyre_value> operands) {
    return fetch<gyre_value>(gyre_apply, g, op, operands.size(), operands.data(), nullptr);
  }
  Owned<gyre_function> finish(gyre_value output) {
    return create<gyre_function>(gyre_graph_finish, g, 1, &output, nullptr);
  }
  double held() { return numberIn(create<gyre_array>(gyre_variable_get, v)); }
  size_t depth() { return fetch<size_t>(gyre_graph_depth, g); }

  static double call(const Owned<gyre_function>& function, double input) {
    const auto argument = scalar(input);
    gyre_array* inputs[] = {argument.get()};
    return numberIn(create<gyre_array>(gyre_function_call, function.get(), 1, inputs, 1));
  }

  static Owned<gyre_run> start(const Owned<gyre_function>& function, double input) {
    const auto argument = scalar(input);
    gyre_array* inputs[] = {argument.get()};
    return create<gyre_run>(gyre_run_create, function.get(), 1, inputs);
  }

  /// Adds 1 to `v`, and prints it, until it reaches `x`.
  Owned<gyre_function> counter(bool prints = false) {
    const auto reference = fetch<gyre_value>(gyre_reference, g, v);
    EXPECT_EQ(gyre_while_begin(g, 0, nullptr, nullptr, nullptr), GYRE_OK);
    EXPECT_EQ(gyre_while_body(g, apply("less", {reference, x}), 0, nullptr), GYRE_OK);
    EXPECT_EQ(gyre_assign_add(g, v, number(1)), GYRE_OK);
    if (prints) gyre::detail::check(gyre_print(g, "v", 1, &reference));
    EXPECT_EQ(gyre_while_end(g, 0, nullptr, nullptr), GYRE_OK);
    return finish(reference);
  }

  Owned<gyre_graph> graph = create<gyre_graph>(gyre_graph_create);
  Owned<gyre_variable> variable = create<gyre_variable>(gyre_variable_create, "v", scalar(5).get());
  Owned<gyre_settings> settings = create<gyre_settings>(gyre_settings_create);
  gyre_graph* g = graph.get();
  gyre_variable* v = variable.get();
  gyre_value x = fetch<gyre_value>(gyre_input, g, "x", &kScalar);
  gyre_value out = 0;
  int32_t done = 0;
};

template <class... Params>
gyre_status callWithZeros(gyre_status (*function)(Params...)) {
  return function(Params{}...);
}

TEST_F(CInterface, EveryFunctionRefusesNullHandles) {
#define REFUSES(name) EXPECT_TRUE(fails(callWithZeros(gyre_##name), GYRE_ERROR_VALUE, "gyre_" #name ": "))
  // clang-format off
  REFUSES(array_create); REFUSES(array_type); REFUSES(array_data); REFUSES(array_copy); REFUSES(array_format);
  REFUSES(variable_create); REFUSES(variable_name); REFUSES(variable_type); REFUSES(variable_get);
  REFUSES(variable_set); REFUSES(graph_create); REFUSES(graph_finish); REFUSES(graph_evaluate);
  REFUSES(graph_depth); REFUSES(graph_abandon); REFUSES(input); REFUSES(constant); REFUSES(number);
  REFUSES(complex_number); REFUSES(value_type); REFUSES(settings_create); REFUSES(settings_set_number);
  REFUSES(settings_set_text); REFUSES(settings_set_value); REFUSES(settings_set_list); REFUSES(apply);
  REFUSES(inline); REFUSES(op_info); REFUSES(op_parameter); REFUSES(read); REFUSES(reference);
  REFUSES(assign); REFUSES(assign_add); REFUSES(assign_at); REFUSES(print); REFUSES(assert);
  REFUSES(recompute); REFUSES(snapshot); REFUSES(while_begin); REFUSES(while_body); REFUSES(while_end);
  REFUSES(for_begin); REFUSES(for_end); REFUSES(scan_begin); REFUSES(scan_end); REFUSES(cond_begin);
  REFUSES(cond_else); REFUSES(cond_end); REFUSES(vmap_begin); REFUSES(vmap_end); REFUSES(jvp_begin);
  REFUSES(jvp_end); REFUSES(track); REFUSES(grad); REFUSES(vjp); REFUSES(gradients); REFUSES(device_create);
  REFUSES(device_description); REFUSES(function_counts); REFUSES(function_input); REFUSES(function_output);
  REFUSES(function_variable); REFUSES(function_on_device); REFUSES(function_call); REFUSES(function_explain);
  REFUSES(function_save); REFUSES(function_save_file); REFUSES(function_load); REFUSES(function_load_file);
  REFUSES(run_create); REFUSES(run_set_print_handler); REFUSES(run_advance); REFUSES(run_progress);
  REFUSES(run_outputs);
  // clang-format on
#undef REFUSES
  gyre_run_abort(nullptr);
  gyre_graph_destroy(nullptr);
  EXPECT_EQ(gyre_bytes_data(nullptr), nullptr);
}

TEST_F(CInterface, RefusesNullsAmongGoodArguments) {
  const gyre_value operands[] = {x, 0};
  EXPECT_TRUE(
      fails(gyre_apply(g, "add", 2, operands, nullptr, &out), GYRE_ERROR_VALUE, "add: a value is null"));
  EXPECT_TRUE(fails(gyre_apply(g, "add", 2, nullptr, nullptr, &out), GYRE_ERROR_VALUE, "is null"));
  EXPECT_TRUE(fails(gyre_apply(g, nullptr, 1, &x, nullptr, &out), GYRE_ERROR_VALUE, "op is null"));
  EXPECT_TRUE(fails(gyre_apply(g, "neg", 1, &x, nullptr, nullptr), GYRE_ERROR_VALUE, "is null"));
  EXPECT_TRUE(fails(gyre_apply(g, "neg", SIZE_MAX, &x, nullptr, &out), GYRE_ERROR_LIMIT, "entries"));
  EXPECT_TRUE(fails(gyre_assign(g, nullptr, x), GYRE_ERROR_VALUE, "variable is null"));
  EXPECT_TRUE(fails(gyre_while_begin(g, 1, &x, nullptr, nullptr), GYRE_ERROR_VALUE, "state is null"));
  EXPECT_EQ(out, 0U);
  EXPECT_EQ(depth(), 0U);

  const auto function = finish(apply("neg", {x}));
  gyre_array* arrays[] = {nullptr};
  EXPECT_TRUE(
      fails(gyre_function_call(function.get(), 1, arrays, 1, arrays), GYRE_ERROR_VALUE, "an input is null"));
  EXPECT_TRUE(fails(gyre_function_call(function.get(), 0, nullptr, 1, arrays), GYRE_ERROR_VALUE, "takes 1"));
  EXPECT_TRUE(
      fails(gyre_function_call(function.get(), 1, arrays, 0, nullptr), GYRE_ERROR_VALUE, "outputs is 1"));
  EXPECT_TRUE(
      fails(gyre_function_input(function.get(), 1, nullptr, nullptr), GYRE_ERROR_VALUE, "out of range"));
  EXPECT_EQ(call(function, 3), -3);
}

TEST_F(CInterface, RefusesValuesOfAnotherGraph) {
  const auto other = create<gyre_graph>(gyre_graph_create);
  const auto twin = fetch<gyre_value>(gyre_input, other.get(), "x", &kScalar);
  const auto reference = fetch<gyre_value>(gyre_reference, other.get(), v);
  for (const gyre_value foreign : {twin, reference, gyre_value{1}, x | 0x80000000U}) {
    EXPECT_TRUE(fails(gyre_apply(g, "neg", 1, &foreign, nullptr, &out), GYRE_ERROR_SCOPE, "another graph"));
    EXPECT_TRUE(fails(gyre_cond_begin(g, foreign), GYRE_ERROR_SCOPE, "another graph"));
    ASSERT_EQ(gyre_settings_set_value(settings.get(), "min", foreign), GYRE_OK);
    EXPECT_TRUE(fails(gyre_apply(g, "clip", 1, &x, settings.get(), &out), GYRE_ERROR_SCOPE, "another graph"));
  }
  const gyre_value unmade = x + 1000;
  EXPECT_TRUE(
      fails(gyre_apply(g, "neg", 1, &unmade, nullptr, &out), GYRE_ERROR_SCOPE, "not part of this graph"));
}

TEST_F(CInterface, RefusesConstructsOutOfOrder) {
  gyre_value state = 0;
  gyre_function* function = nullptr;
  EXPECT_TRUE(fails(gyre_while_end(g, 1, &x, &out), GYRE_ERROR_SCOPE, "no whileLoop has been begun"));
  ASSERT_EQ(gyre_while_begin(g, 1, &x, nullptr, &state), GYRE_OK);
  EXPECT_TRUE(fails(gyre_graph_finish(g, 1, &x, nullptr, &function), GYRE_ERROR_SCOPE, "never ended"));
  EXPECT_TRUE(fails(gyre_for_end(g, 1, &state, &out), GYRE_ERROR_SCOPE, "a whileLoop was begun last"));
  EXPECT_TRUE(fails(gyre_cond_else(g, 0, nullptr), GYRE_ERROR_SCOPE, "a whileLoop was begun last"));
  EXPECT_TRUE(fails(gyre_while_body(g, state, 1, &out), GYRE_ERROR_TYPE, "bool scalar"));
  EXPECT_TRUE(fails(gyre_while_body(g, state, 0, &out), GYRE_ERROR_VALUE, "count given is 0"));
  EXPECT_EQ(depth(), 1U);
  EXPECT_TRUE(fails(gyre_while_end(g, 1, &state, &out), GYRE_ERROR_SCOPE, "before its body"));
  EXPECT_EQ(depth(), 0U);
  EXPECT_TRUE(fails(gyre_apply(g, "neg", 1, &state, nullptr, &out), GYRE_ERROR_SCOPE, "outside the loop"));

  EXPECT_EQ(call(finish(apply("square", {x})), 3), 9);
  EXPECT_TRUE(fails(gyre_number(g, 1, &out), GYRE_ERROR_SCOPE, "finished"));
}

TEST_F(CInterface, AbandonedEffectsDoNotHappen) {
  ASSERT_EQ(gyre_for_begin(g, number(3), 0, nullptr, nullptr, &out, nullptr), GYRE_OK);
  ASSERT_EQ(gyre_assign_add(g, v, x), GYRE_OK);
  ASSERT_EQ(gyre_graph_abandon(g, 0), GYRE_OK);
  EXPECT_EQ(call(finish(x), 2), 2);
  EXPECT_EQ(held(), 5);
}

TEST_F(CInterface, NestingHasALimit) {
  const gyre_value pred = apply("less", {x, x});
  for (int level = 0; level < 64; ++level) ASSERT_EQ(gyre_cond_begin(g, pred), GYRE_OK);
  EXPECT_TRUE(fails(gyre_cond_begin(g, pred), GYRE_ERROR_LIMIT, "64"));
  EXPECT_EQ(depth(), 64U);
}

TEST_F(CInterface, AReferenceInTheStateMustComeBack) {
  gyre_value state[] = {fetch<gyre_value>(gyre_reference, g, v), x};
  ASSERT_EQ(gyre_for_begin(g, number(3), 2, state, nullptr, &out, state), GYRE_OK);
  const gyre_value swapped[] = {state[1], state[0]};
  EXPECT_TRUE(fails(gyre_for_end(g, 2, swapped, state), GYRE_ERROR_TYPE, "state[0] is a variable"));
  EXPECT_TRUE(fails(gyre_grad(g, x, 1, state, &out), GYRE_ERROR_TYPE, "gyre_gradients"));
}

TEST_F(CInterface, RefusesBadOpsAndSettings) {
  EXPECT_TRUE(fails(gyre_apply(g, "ad", 1, &x, nullptr, &out), GYRE_ERROR_VALUE, "no op named 'ad'"));
  EXPECT_TRUE(fails(gyre_apply(g, "add", 1, &x, nullptr, &out), GYRE_ERROR_VALUE, "takes 2 tensors"));
  ASSERT_EQ(gyre_settings_set_number(settings.get(), "states", 0), GYRE_OK);
  EXPECT_TRUE(
      fails(gyre_apply(g, "sum", 1, &x, settings.get(), &out), GYRE_ERROR_VALUE, "no setting 'states'"));
  EXPECT_TRUE(fails(gyre_scan_begin(g, 1, &x, 0, nullptr, settings.get(), &out, nullptr), GYRE_ERROR_VALUE,
                    "no setting 'states'"));
  const gyre_value outputs[] = {x, x};
  const char* names[] = {"y", "y"};
  gyre_function* function = nullptr;
  EXPECT_TRUE(fails(gyre_graph_finish(g, 2, outputs, names, &function), GYRE_ERROR_VALUE, "named 'y'"));
}

TEST_F(CInterface, RefusesBadData) {
  const double data[] = {1, 2.5};
  gyre_array* array = nullptr;
  const auto make = [&](const gyre_type& type) {
    return gyre_array_create(&type, data, sizeof data, &array);
  };
  EXPECT_TRUE(fails(make({GYRE_FLOAT64, 1, {3}, 0}), GYRE_ERROR_SHAPE, "takes 24 bytes"));
  EXPECT_TRUE(fails(make({GYRE_FLOAT64, 1, {GYRE_OPEN_SIZE}, 0}), GYRE_ERROR_SHAPE, "open"));
  EXPECT_TRUE(fails(make({GYRE_FLOAT64, 1, {INT64_MIN}, 0}), GYRE_ERROR_SHAPE, "negative"));
  EXPECT_TRUE(fails(make({GYRE_FLOAT64, 2, {INT64_MAX, INT64_MAX}, 0}), GYRE_ERROR_LIMIT, ""));
  EXPECT_TRUE(fails(make({GYRE_FLOAT64, 9, {}, 0}), GYRE_ERROR_LIMIT, "rank"));
  EXPECT_TRUE(fails(make({7, 0, {}, 0}), GYRE_ERROR_TYPE, "no dtype 7"));
  EXPECT_TRUE(fails(make({GYRE_INT32, 1, {4}, 1}), GYRE_ERROR_TYPE, "weak"));
  ASSERT_EQ(make({GYRE_FLOAT64, 1, {2}, 0}), GYRE_OK);
  const Owned<gyre_array> owned(array);

  int32_t whole[] = {-1, -1};
  EXPECT_TRUE(fails(gyre_array_copy(array, GYRE_INT32, whole, sizeof whole), GYRE_ERROR_TYPE, "fractional"));
  EXPECT_EQ(whole[0], -1);
  EXPECT_TRUE(fails(gyre_variable_set(v, array), GYRE_ERROR_SHAPE, "'v'"));
  gyre_function* function = nullptr;
  EXPECT_TRUE(fails(gyre_function_load(data, sizeof data, &function), GYRE_ERROR_FILE, ""));
  EXPECT_TRUE(fails(gyre_function_load(nullptr, 0, &function), GYRE_ERROR_FILE, ""));
}

TEST_F(CInterface, ListsTheOps) {
  std::string found;
  for (size_t op = 0; op < gyre_op_count(); ++op) {
    const char* name = nullptr;
    const auto count = fetch<size_t>(gyre_op_info, op, &name);
    for (size_t index = 0; index < count && std::string(name) == "dynamicSlice"; ++index) {
      const auto parameter = fetch<gyre_parameter>(gyre_op_parameter, op, index);
      found += std::string(parameter.name) + ' ' + parameter.kind + ' ' + parameter.use + "; ";
    }
  }
  EXPECT_EQ(found, "x operand required; start operand required; size sizes required; axis integer option; ");
}

TEST_F(CInterface, NamesEveryStatus) {
  std::string names;
  for (gyre_status status = -1; status <= 12; ++status) names += std::string(gyre_status_name(status)) + ' ';
  EXPECT_EQ(names,
            "unknown ok shape type value scope assert file memory limit aborted device internal unknown ");
}

TEST_F(CInterface, AnEndlessRunCanBeWatchedAndStopped) {
  const auto function = counter();
  const auto run = start(function, INFINITY);
  ASSERT_EQ(gyre_run_advance(run.get(), 0, &done), GYRE_OK);
  EXPECT_EQ(done, 0);
  int64_t trips = 0;
  EXPECT_EQ(fetch<int64_t>(gyre_run_progress, run.get(), &trips), -1);
  EXPECT_GT(trips, 0);
  EXPECT_EQ(held(), 5);
  gyre_array* output = nullptr;
  EXPECT_TRUE(fails(gyre_run_outputs(run.get(), 1, &output), GYRE_ERROR_VALUE, "not done"));
  EXPECT_TRUE(fails(gyre_variable_set(v, scalar(1).get()), GYRE_ERROR_VALUE, "in use"));
  EXPECT_TRUE(fails(gyre_run_advance(run.get(), NAN, &done), GYRE_ERROR_VALUE, "seconds"));

  gyre_run_abort(run.get());
  for (int again = 0; again < 2; ++again) {
    EXPECT_TRUE(fails(gyre_run_advance(run.get(), 1, &done), GYRE_ERROR_ABORTED, "aborted"));
  }
  EXPECT_EQ(held(), 5);
  EXPECT_EQ(call(function, 8), 8);
}

TEST_F(CInterface, HandlesCanBeDestroyedInAnyOrder) {
  auto function = counter();
  const auto run = start(function, 7);
  function.reset();
  graph.reset();
  variable.reset();
  ASSERT_EQ(gyre_run_advance(run.get(), INFINITY, &done), GYRE_OK);
  EXPECT_EQ(numberIn(create<gyre_array>(gyre_run_outputs, run.get(), 1)), 7);
}

TEST_F(CInterface, APrintHandlerTakesLinesAndCanAbort) {
  const auto run = start(counter(true), 100);
  std::vector<std::string> lines;
  const gyre_print_handler handler = [](const char* line, void* context) -> int32_t {
    auto& seen = *static_cast<std::vector<std::string>*>(context);
    seen.emplace_back(line);
    return seen.size() == 2 ? 1 : 0;
  };
  ASSERT_EQ(gyre_run_set_print_handler(run.get(), handler, &lines), GYRE_OK);
  EXPECT_TRUE(fails(gyre_run_advance(run.get(), INFINITY, &done), GYRE_ERROR_ABORTED, "print handler"));
  EXPECT_EQ(lines, (std::vector<std::string>{"v 6", "v 7"}));
  EXPECT_EQ(held(), 5);
}

TEST_F(CInterface, AnAbortDuringTheLastSliceChangesNoVariable) {
  const auto run = start(counter(true), 6);
  const gyre_print_handler handler = [](const char* /*line*/, void* context) -> int32_t {
    gyre_run_abort(static_cast<gyre_run*>(context));
    return 0;
  };
  ASSERT_EQ(gyre_run_set_print_handler(run.get(), handler, run.get()), GYRE_OK);
  EXPECT_TRUE(fails(gyre_run_advance(run.get(), INFINITY, &done), GYRE_ERROR_ABORTED, "aborted"));
  EXPECT_EQ(held(), 5);
}

TEST_F(CInterface, RefusesBadDevices) {
  gyre_device* device = nullptr;
  EXPECT_TRUE(fails(gyre_device_create("tpu", nullptr, &device), GYRE_ERROR_VALUE, "'tpu'"));
  for (const double threads : {-1.0, 1.5, 1e9, double{NAN}}) {
    ASSERT_EQ(gyre_settings_set_number(settings.get(), "threads", threads), GYRE_OK);
    EXPECT_TRUE(fails(gyre_device_create("cpu", settings.get(), &device), GYRE_ERROR_VALUE, "threads"));
  }
  ASSERT_EQ(gyre_settings_set_text(settings.get(), "fftEngine", "fftw"), GYRE_OK);
  EXPECT_TRUE(fails(gyre_device_create("cpu", settings.get(), &device), GYRE_ERROR_VALUE, "'fftw'"));
}

#ifndef __EMSCRIPTEN__
TEST_F(CInterface, AnotherThreadCanAbortAndHasItsOwnMessage) {
  const auto run = start(counter(), INFINITY);
  ASSERT_NE(gyre_number(nullptr, 0, &out), GYRE_OK);
  std::thread worker([&] {
    EXPECT_TRUE(fails(gyre_run_advance(run.get(), INFINITY, &done), GYRE_ERROR_ABORTED, "aborted"));
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  gyre_run_abort(run.get());
  worker.join();
  EXPECT_STREQ(gyre_last_error(), "gyre_number: graph is null");
  EXPECT_EQ(held(), 5);
}

TEST_F(CInterface, ThreadsCanShareAFunction) {
  const auto function = finish(apply("square", {x}));
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&function, thread] {
      for (int input = thread; input < 400; input += 4) EXPECT_EQ(call(function, input), input * input);
    });
  }
  for (std::thread& thread : threads) thread.join();
}
#endif

}  // namespace
