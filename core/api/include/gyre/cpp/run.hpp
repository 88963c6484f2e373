// Where and how a function runs.
#pragma once

#include <exception>
#include <functional>
#include <limits>
#include <string_view>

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
};

namespace detail {

using FunctionPtr = std::shared_ptr<gyre_function>;

/// Carries lines out of the library, and an exception round it.
struct PrintRelay {
  static int32_t handle(const char* line, void* context) {
    auto& self = *static_cast<PrintRelay*>(context);
    try {
      self.options.onPrint(line);
      return 0;
    } catch (...) {
      self.thrown = std::current_exception();
      return 1;
    }
  }

  const RunOptions& options;
  std::exception_ptr thrown{};
};

inline void finishRun(gyre_run* run, const RunOptions& options) {
  constexpr double kProgressSeconds = 0.02;
  const double seconds = options.onProgress ? kProgressSeconds : std::numeric_limits<double>::infinity();
  PrintRelay relay{options};
  if (options.onPrint) check(gyre_run_set_print_handler(run, PrintRelay::handle, &relay));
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
  const auto run = create<gyre_run>(gyre_run_create, function, inputs.size(), inputs.data());
  finishRun(run.get(), options);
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
