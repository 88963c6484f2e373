// Where and how a function runs.
#pragma once

#include <exception>
#include <functional>
#include <limits>
#include <string_view>

#include "gyre/cpp/named.hpp"
#include "gyre/cpp/trace.hpp"

namespace gyre {

struct CpuOptions {
  int threads = 0;                 ///< zero is one for each core
  std::string fftEngine = "simd";  ///< or "kiss"
};

class Device {
 public:
  static Device cpu(const CpuOptions& options = {}) { return {"cpu", options}; }
  /// A `device` error that gives the reason, if no GPU can be used.
  static Device cuda() { return {"cuda", {}}; }
  /// The CPU, for as long as the CUDA back end is unproven on real hardware.
  static Device automatic(const CpuOptions& options = {}) { return {"auto", options}; }

  std::string description() const { return detail::fetch<const char*>(gyre_device_description, handle()); }
  gyre_device* handle() const { return handle_.get(); }

 private:
  Device(const char* kind, const CpuOptions& options) {
    const auto settings = detail::create<gyre_settings>(gyre_settings_create);
    detail::check(gyre_settings_set_number(settings.get(), "threads", options.threads));
    detail::check(gyre_settings_set_text(settings.get(), "fftEngine", options.fftEngine.c_str()));
    handle_ = detail::create<gyre_device>(gyre_device_create, kind, settings.get());
  }

  std::shared_ptr<gyre_device> handle_;
};

/// Caps the host memory of all tensors, variables and runs in the process. Zero lifts the cap.
inline void setMemoryLimit(uint64_t bytes) { gyre_set_memory_limit(bytes); }
inline uint64_t memoryInUse() { return gyre_memory_in_use(); }

/// How far the outermost running loop has come.
struct Progress {
  int64_t trips = 0;
  std::optional<int64_t> totalTrips{};
};

/// If a callback throws, the run stops, no variable changes, and the exception reaches the caller.
struct RunOptions {
  /// Called about every 20 ms. Returning false stops the run with an `aborted` error.
  std::function<bool(const Progress&)> onProgress{};
  /// Takes the lines of `print`, in place of standard output.
  std::function<void(std::string_view)> onPrint{};
  /// Takes the name and the tensors of each `emit`. They are named as outputs are; a lone one is `output`.
  std::function<void(std::string_view, const Named&)> onEmit{};
  /// Runs slowly, and fails with a `value` error at the first op, or derivative of one, that makes NaN or an
  /// infinity from finite operands or overflows an int32.
  bool check = false;
  /// Leaves the results on the device that computed them.
  bool keepOutputs = false;
};

namespace detail {

using FunctionPtr = std::shared_ptr<gyre_function>;

/// Carries lines and tensors out of the library, and an exception round it.
struct Relay {
  static int32_t onPrint(const char* line, void* context) {
    auto& self = *static_cast<Relay*>(context);
    return self.caught([&] { self.options.onPrint(line); });
  }

  static int32_t onEmit(const char* name, size_t count, const char* const* paths,
                        const gyre_array* const* values, void* context) {
    auto& self = *static_cast<Relay*>(context);
    return self.caught([&] {
      Named tree;
      for (size_t index = 0; index < count; ++index) {
        tree.set(*paths[index] != 0 ? paths[index] : "output", copyOf(values[index]));
      }
      self.options.onEmit(name, tree);
    });
  }

  static Tensor copyOf(const gyre_array* array) {
    const auto type = fetch<gyre_type>(gyre_array_type, array);
    size_t bytes = gyre_dtype_size(type.dtype);
    for (const int64_t size : sizesOf(type)) bytes *= static_cast<size_t>(size);
    return TensorAccess::of(makeArray(type, fetch<const void*>(gyre_array_data, array), bytes));
  }

  template <class Callback>
  int32_t caught(const Callback& callback) {
    try {
      callback();
      return 0;
    } catch (...) {
      thrown = std::current_exception();
      return 1;
    }
  }

  const RunOptions& options;
  std::exception_ptr thrown{};
};

inline void finishRun(gyre_run* run, Relay& relay) {
  constexpr double kProgressSeconds = 0.02;
  const RunOptions& options = relay.options;
  const double seconds = options.onProgress ? kProgressSeconds : std::numeric_limits<double>::infinity();
  if (options.onPrint) check(gyre_run_set_print_handler(run, Relay::onPrint, &relay));
  for (int32_t done = 0; done == 0;) {
    const gyre_status status = gyre_run_advance(run, seconds, &done);
    if (relay.thrown) std::rethrow_exception(relay.thrown);
    check(status);
    if (done != 0 || !options.onProgress) continue;
    Progress progress;
    int64_t total = 0;
    check(gyre_run_progress(run, &progress.trips, &total));
    if (total >= 0) progress.totalTrips = total;
    if (!options.onProgress(progress)) gyre_run_abort(run);
  }
}

inline size_t outputCount(const gyre_function* function) {
  size_t count = 0;
  check(gyre_function_counts(function, nullptr, &count, nullptr));
  return count;
}

inline Tensors runFunction(const gyre_function* function, const Tensors& args, const RunOptions& options) {
  std::vector<ArrayPtr> arrays;
  std::vector<gyre_array*> inputs;
  for (const Tensor& arg : args)
    inputs.push_back(arrays.emplace_back(TensorAccess::array(arg, "an argument")).get());
  Relay relay{options};
  Owned<gyre_function> variant;
  if (options.check) function = (variant = create<gyre_function>(gyre_function_checking, function)).get();
  if (options.onEmit) {
    variant = create<gyre_function>(gyre_function_with_emit_handler, function, Relay::onEmit, &relay);
    function = variant.get();
  }
  if (options.keepOutputs) {
    variant = create<gyre_function>(gyre_function_keeping_outputs, function, 1);
    function = variant.get();
  }
  const auto run = create<gyre_run>(gyre_run_create, function, inputs.size(), inputs.data());
  finishRun(run.get(), relay);
  std::vector<gyre_array*> outputs(outputCount(function));
  check(gyre_run_outputs(run.get(), outputs.size(), outputs.data()));
  return adopt(outputs);
}

inline std::string explainFunction(const gyre_function* function, const Tensors& args) {
  std::vector<gyre_type> types;
  for (const Tensor& arg : args) types.push_back(TensorAccess::type(arg));
  return textOf(create<gyre_bytes>(gyre_function_explain, function, types.size(), types.data()));
}

}  // namespace detail
}  // namespace gyre
