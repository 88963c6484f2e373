// Calling a function, at once or bit by bit.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <exception>
#include <limits>

#include "api/data.hpp"
#include "api/function.hpp"
#include "api/plans.hpp"
#include "gyre/buffers.h"

using namespace gyre;
using namespace gyre::api;

namespace {

core::EmitSink emitSinkOf(const gyre_function& function) {
  if (function.emitHandler == nullptr) return {};
  return [handler = function.emitHandler, context = function.emitContext](
             const core::Emission& emission, std::span<const core::TensorView> tensors) {
    std::vector<std::unique_ptr<gyre_array>> arrays;
    std::vector<const gyre_array*> values;
    std::vector<const char*> paths;
    for (const core::TensorView& tensor : tensors) {
      paths.push_back(emission.paths[values.size()].c_str());
      values.push_back(arrays.emplace_back(copyToArray(tensor, false)).get());
    }
    if (handler(emission.name.c_str(), values.size(), paths.data(), values.data(), context) != 0)
      core::fail(ErrorCode::aborted, "the emit handler aborted the run");
  };
}

}  // namespace

struct gyre_run {
 public:
  /// A blank run, which starts when it first advances.
  gyre_run(const gyre_function& function, const std::vector<core::Shape>& shapes, bool keepWeakness = false)
      : graph_(function.graph),
        plans_(function.plans),
        fromVariable_(function.marksItsOutputs),
        keepWeakness_(keepWeakness) {
    run_ = plans_->acquire(shapes);
    if (run_->program().device->hasOwnMemory())
      onDevice_ = {std::vector<core::DeviceMemoryPtr>(shapes.size()), function.keepsOutputs};
    // Whoever takes this Run from the pool next sets a sink of their own.
    run_->setPrintSink([this](const std::string& line) { print(line); });
    run_->setEmitSink(emitSinkOf(function));
  }

  gyre_run(const gyre_function& function, std::span<gyre_array* const> inputs, bool keepWeakness = false)
      : gyre_run(function, shapesOf(inputs), keepWeakness) {
    for (size_t index = 0; index < inputs.size(); ++index) setInput(index, *inputs[index]);
    run_->start(onDevice_);
    blank_ = false;
  }

  ~gyre_run() {
    // Keeping the memory for the next call is only a saving, so it may fail.
    try {
      if (!failure_) plans_->release(std::move(run_));
    } catch (const std::bad_alloc&) {
    }
  }

  gyre_run(const gyre_run&) = delete;
  gyre_run& operator=(const gyre_run&) = delete;

  void setPrintHandler(gyre_print_handler handler, void* context) {
    handler_ = handler;
    context_ = context;
  }

  std::byte* input(size_t index) {
    checkTakesInput(index);
    if (onDevice_.has(index)) onDevice_.inputs[index] = nullptr;
    return run_->input(index);
  }

  void setInput(size_t index, const gyre_array& array) {
    checkTakesInput(index);
    const core::Type& wanted = run_->program().plan.inputs[index].type;
    if (array.type().shape != wanted.shape) {
      refuse(ErrorCode::shape, "the run was made for the shape ", wanted.shape, ", but the array has ",
             array.type().shape);
    }
    const bool takesMemory = !onDevice_.inputs.empty() && array.type().dtype == wanted.dtype;
    core::DeviceMemoryPtr memory = takesMemory ? array.memory() : nullptr;
    if (!memory) core::fillInput(*run_, *graph_, index, array.view());
    if (!onDevice_.inputs.empty()) onDevice_.inputs[index] = std::move(memory);
    fromVariable_ |= array.fromVariable();
  }

  bool advance(double seconds, bool commits = true) {
    if (!(seconds >= 0)) refuse(ErrorCode::value, "seconds must not be negative, but it is ", seconds);
    if (advancing_) refuse(ErrorCode::value, "the run is already advancing");
    if (failure_) std::rethrow_exception(failure_);
    advancing_ = true;
    try {
      if (std::exchange(blank_, false)) startBlank();
      work(seconds);
      if (commits && computed_ && !done_) commit();
    } catch (...) {
      failure_ = std::current_exception();
      run_->cancel();
    }
    advancing_ = false;
    if (failure_) std::rethrow_exception(failure_);
    return computed_;
  }

  void abort() { aborted_ = true; }
  core::Progress progress() const { return run_->progress(); }

  /// Arrays never change, so these share their data with the run's own.
  void shareOutputs(std::span<gyre_array*> places) const {
    if (!done_) refuse(ErrorCode::value, "the run ", failure_ ? "has failed" : "is not done yet");
    checkCount(places.size(), outputs_.size(), "outputs");
    std::vector<std::unique_ptr<gyre_array>> arrays;
    arrays.reserve(outputs_.size());
    for (const auto& output : outputs_) arrays.push_back(std::make_unique<gyre_array>(*output));
    for (size_t index = 0; index < places.size(); ++index) places[index] = arrays[index].release();
  }

 private:
  void checkTakesInput(size_t index) const {
    if (!blank_) refuse(ErrorCode::value, "the run has already taken its inputs");
    checkIndex(index, graph_->root().params.size(), "inputs");
  }

  void startBlank() {
    // Kernels take a bool for 0 or 1, whatever bytes the caller wrote.
    const std::vector<core::Port>& inputs = run_->program().plan.inputs;
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index].type.dtype != core::DType::boolean || onDevice_.has(index)) continue;
      core::fillInput(*run_, *graph_, index, {inputs[index].type, run_->input(index)});
    }
    run_->start(onDevice_);
  }

  void work(double seconds) {
    // About a millisecond between looks at the clock and the flag.
    constexpr int64_t kSlice = 1'000'000;
    const auto start = std::chrono::steady_clock::now();
    for (double left = seconds; !computed_;) {
      checkNotAborted();
      if (run_->compute(run_->budgetFor(kSlice, left))) finish();
      left = seconds - std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (left <= 0) return;
    }
  }

  void finish() {
    const core::Values& results = graph_->root().results;
    for (size_t index = 0; index < results.size(); ++index) {
      core::TensorView view = run_->output(index);
      view.type.weakness = keepWeakness_ ? graph_->type(results[index]).weakness : core::Weakness::strong;
      core::DeviceMemoryPtr kept = run_->takeOutput(index);
      outputs_.push_back(kept ? std::make_unique<gyre_array>(view.type, std::move(kept), fromVariable_)
                              : copyToArray(view, fromVariable_));
    }
    computed_ = true;
  }

  /// The variables are committed last, so that a failure before that leaves them as they were.
  void commit() {
    checkNotAborted();
    run_->commit();
    done_ = true;
  }

  void checkNotAborted() const {
    if (aborted_) core::fail(ErrorCode::aborted, "the run was aborted");
  }

  void print(const std::string& line) const {
    if (handler_ == nullptr) {
      std::puts(line.c_str());
    } else if (handler_(line.c_str(), context_) != 0) {
      core::fail(ErrorCode::aborted, "the print handler aborted the run");
    }
  }

  std::shared_ptr<const core::Graph> graph_;
  std::shared_ptr<Plans> plans_;
  /// Empty on the CPU. It outlasts `run_`, which lets go of its inputs under locks: the last hold on a
  /// borrowed array calls another library's deleter, and that may wait for an interpreter.
  core::DeviceData onDevice_;
  std::unique_ptr<core::Run> run_;
  std::vector<std::unique_ptr<gyre_array>> outputs_;
  gyre_print_handler handler_ = nullptr;
  void* context_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> aborted_{false};
  bool fromVariable_;
  bool keepWeakness_;
  bool blank_ = true;
  bool advancing_ = false;
  bool computed_ = false;
  bool done_ = false;
};

namespace {

void call(const gyre_function& function, std::span<gyre_array* const> inputs, std::span<gyre_array*> outputs,
          bool keepWeakness) {
  checkCount(outputs.size(), function.graph->root().results.size(), "outputs");
  gyre_run run(function, inputs, keepWeakness);
  run.advance(std::numeric_limits<double>::infinity());
  run.shareOutputs(outputs);
}

}  // namespace

void api::evaluate(std::shared_ptr<const core::Graph> graph, std::span<gyre_array*> outputs) {
  call(*makeFunction(std::move(graph)), {}, outputs, true);
}

gyre_status gyre_function_call(const gyre_function* function, size_t input_count, gyre_array* const* inputs,
                               size_t output_count, gyre_array** outputs) {
  return guarded(__func__, [&] {
    const gyre_function& callee = need(function, "function");
    call(callee, needList(inputs, input_count, "inputs"), needList(outputs, output_count, "outputs"), false);
  });
}

gyre_status gyre_run_create(const gyre_function* function, size_t count, gyre_array* const* inputs,
                            gyre_run** run) {
  return guarded(__func__, [&] {
    const gyre_function& callee = need(function, "function");
    auto& result = need(run, "run");
    result = new gyre_run(callee, needList(inputs, count, "inputs"));
  });
}

gyre_status gyre_run_set_print_handler(gyre_run* run, gyre_print_handler handler, void* context) {
  return guarded(__func__, [&] { need(run, "run").setPrintHandler(handler, context); });
}

gyre_status gyre_run_advance(gyre_run* run, double seconds, int32_t* done) {
  return guarded(__func__, [&] {
    gyre_run& self = need(run, "run");
    auto& result = need(done, "done");
    result = self.advance(seconds) ? 1 : 0;
  });
}

gyre_status gyre_run_progress(const gyre_run* run, int64_t* trips, int64_t* total) {
  return guarded(__func__, [&] {
    const core::Progress progress = need(run, "run").progress();
    checkNotNull(trips, "trips");
    need(total, "total") = progress.totalTrips.value_or(-1);
    *trips = progress.trips;
  });
}

void gyre_run_abort(gyre_run* run) {
  if (run != nullptr) run->abort();
}

gyre_status gyre_run_outputs(const gyre_run* run, size_t count, gyre_array** outputs) {
  return guarded(__func__, [&] { need(run, "run").shareOutputs(needList(outputs, count, "outputs")); });
}

void gyre_run_destroy(gyre_run* run) { delete run; }

gyre_status gyre_run_create_blank(const gyre_function* function, size_t count, const gyre_type* inputs,
                                  gyre_run** run) {
  return guarded(__func__, [&] {
    const gyre_function& callee = need(function, "function");
    auto& result = need(run, "run");
    std::vector<core::Shape> shapes;
    for (const gyre_type& input : needList(inputs, count, "inputs")) shapes.push_back(toCore(input).shape);
    result = new gyre_run(callee, shapes);
  });
}

gyre_status gyre_run_input(gyre_run* run, size_t index, void** data) {
  return guarded(__func__, [&] { need(data, "data") = need(run, "run").input(index); });
}

gyre_status gyre_run_set_input(gyre_run* run, size_t index, const gyre_array* array) {
  return guarded(__func__, [&] { need(run, "run").setInput(index, need(array, "array")); });
}

gyre_status gyre_run_compute(gyre_run* run, double seconds, int32_t* computed) {
  return guarded(__func__, [&] {
    auto& result = need(computed, "computed");
    result = need(run, "run").advance(seconds, false) ? 1 : 0;
  });
}
