#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "cuda/api.hpp"
#include "cuda/embedded.hpp"
#include "runtime/device.hpp"

namespace gyre::core::cuda {
namespace {

/// It is never closed: CUDA's libraries keep threads and exit handlers.
class Library {
 public:
  Library(const char* stem, int version, bool inToolkit) : name_(text("lib", stem, ".so.", version)) {
    handle_ = dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    const std::string reason = dlerror();
    if (!inToolkit) throw NoGpuError(text("no NVIDIA driver was found (", reason, ")"));
    const char* const roots[]{std::getenv("CUDA_PATH"), std::getenv("CUDA_HOME"), toolkitFolder(),
                              "/usr/local/cuda"};
    for (const char* root : roots) {
      for (const char* folder : {"/lib64/", "/lib/"}) {
        if (root == nullptr || handle_ != nullptr) continue;
        folder_ = text(root, folder);
        handle_ = dlopen((folder_ + name_).c_str(), RTLD_NOW | RTLD_LOCAL);
      }
    }
    if (handle_ != nullptr) return;
    fail(ErrorCode::device, "the CUDA ", CUDA_VERSION / 1000, " toolkit was not found (", reason,
         "); add its libraries to LD_LIBRARY_PATH");
  }

  template <class Function>
  void findIfPresent(Function& function, const char* symbol) const {
    function = reinterpret_cast<Function>(dlsym(handle_, symbol));
  }

  template <class Function>
  void find(Function& function, const char* symbol) const {
    findIfPresent(function, symbol);
    if (function == nullptr) fail(ErrorCode::device, name_, " is too old: it has no ", symbol);
  }

  /// For a library that this one opens by its bare name, which the loader would not find in `folder_`. If it
  /// is not there either, this one reports it.
  void preloadNeighbour(const std::string& name) const {
    if (!folder_.empty()) dlopen((folder_ + name).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

 private:
  std::string name_;
  std::string folder_;  ///< empty if the loader's own search found it
  void* handle_;
};

// The symbol passes through one macro before it is quoted, so that cuda.h can turn it into its versioned
// name.
#define GYRE_QUOTE(symbol) #symbol
#define GYRE_FIND_FUNCTION(member, symbol) library.find(table.member, GYRE_QUOTE(symbol));

#define GYRE_LOADER(Table, FUNCTIONS, ...) \
  []() -> const Table& {                   \
    static const Table loaded = [] {       \
      const Library library(__VA_ARGS__);  \
      Table table;                         \
      FUNCTIONS(GYRE_FIND_FUNCTION)        \
      return table;                        \
    }();                                   \
    return loaded;                         \
  }

const Nvrtc& installedNvrtc() {
  static const Nvrtc loaded = [] {
    const Library library("nvrtc", CUDA_VERSION / 1000, true);
    Nvrtc table;
    GYRE_NVRTC_FUNCTIONS(GYRE_FIND_FUNCTION)
    int major = 0;
    int minor = 0;
    check(table, table.version(&major, &minor), "nvrtcVersion");
    // Unlike the toolkit's other libraries, NVRTC does not search its own folder.
    library.preloadNeighbour(text("libnvrtc-builtins.so.", major, ".", minor));
    return table;
  }();
  return loaded;
}

const Cusolver& installedCusolver() {
  static const Cusolver loaded = [] {
    const Library library("cusolver", CUSOLVER_VER_MAJOR, true);
    Cusolver table;
    GYRE_CUSOLVER_FUNCTIONS(GYRE_FIND_FUNCTION)
    library.findIfPresent(table.geevSize, "cusolverDnXgeev_bufferSize");
    library.findIfPresent(table.geev, "cusolverDnXgeev");
    return table;
  }();
  return loaded;
}

[[noreturn]] void failCall(bool outOfMemory, const char* call, const std::string& status) {
  if (outOfMemory) fail(ErrorCode::memory, "out of device memory in ", call);
  fail(ErrorCode::device, call, " failed with ", status);
}

/// cuFFT has no function that names its statuses.
std::string nameOf(cufftResult status) {
  switch (status) {
    case CUFFT_INVALID_PLAN:
      return "CUFFT_INVALID_PLAN";
    case CUFFT_INVALID_VALUE:
      return "CUFFT_INVALID_VALUE";
    case CUFFT_INTERNAL_ERROR:
      return "CUFFT_INTERNAL_ERROR";
    case CUFFT_EXEC_FAILED:
      return "CUFFT_EXEC_FAILED";
    case CUFFT_SETUP_FAILED:
      return "CUFFT_SETUP_FAILED";
    case CUFFT_INVALID_SIZE:
      return "CUFFT_INVALID_SIZE";
    case CUFFT_NOT_SUPPORTED:
      return "CUFFT_NOT_SUPPORTED";
    default:
      return text("status ", static_cast<int>(status));
  }
}

}  // namespace

const Api& installedApi() {
  static const Api api{
      GYRE_LOADER(Driver, GYRE_DRIVER_FUNCTIONS, "cuda", 1, false),
      GYRE_LOADER(Graphs, GYRE_GRAPH_FUNCTIONS, "cuda", 1, false),
      installedNvrtc,
      GYRE_LOADER(Cufft, GYRE_CUFFT_FUNCTIONS, "cufft", CUFFT_VER_MAJOR, true),
      GYRE_LOADER(Cublas, GYRE_CUBLAS_FUNCTIONS, "cublas", CUBLAS_VER_MAJOR, true),
      installedCusolver,
  };
  return api;
}

bool isSticky(CUresult status) {
  constexpr std::array kSticky {
    CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE, CUDA_ERROR_ILLEGAL_ADDRESS,
        CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT, CUDA_ERROR_HARDWARE_STACK_ERROR,
        CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS, CUDA_ERROR_INVALID_ADDRESS_SPACE,
        CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_EXTERNAL_DEVICE,
#if CUDA_VERSION >= 12080
        CUDA_ERROR_CONTAINED,
#endif
  };
  return std::ranges::find(kSticky, status) != kSticky.end();
}

void check(const Driver& driver, CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const bool named = driver.errorName(status, &name) == CUDA_SUCCESS && name != nullptr;
  const std::string cause = named ? name : text("status ", static_cast<int>(status));
  if (isSticky(status)) {
    fail(ErrorCode::device,
         "the device is lost, with all that was kept on it, and only a new process can use it: ", call,
         " failed with ", cause);
  }
  failCall(status == CUDA_ERROR_OUT_OF_MEMORY, call, cause);
}

void check(const Nvrtc& nvrtc, nvrtcResult status, const char* call) {
  if (status == NVRTC_ERROR_OUT_OF_MEMORY) fail(ErrorCode::memory, "out of memory in ", call);
  if (status != NVRTC_SUCCESS) failCall(false, call, nvrtc.errorName(status));
}

void check(cufftResult status, const char* call) {
  if (status != CUFFT_SUCCESS) failCall(status == CUFFT_ALLOC_FAILED, call, nameOf(status));
}

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  failCall(status == CUBLAS_STATUS_ALLOC_FAILED, call, text("status ", static_cast<int>(status)));
}

void check(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  failCall(status == CUSOLVER_STATUS_ALLOC_FAILED, call, text("status ", static_cast<int>(status)));
}

}  // namespace gyre::core::cuda
