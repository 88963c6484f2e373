// The driver, and an NVRTC whose image is the source itself.
#include <algorithm>
#include <cstring>

#include "cuda/device/arguments.cuh"
#include "stand_in/host_compiler.hpp"
#include "stand_in/machine.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

constexpr CUresult kFailed = CUDA_ERROR_UNKNOWN;

using Functions = std::map<std::string, const HostKernel*>;

CUresult statusOf(bool succeeded) { return succeeded ? CUDA_SUCCESS : kFailed; }
char* pointerTo(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

template <class T, class Value>
CUresult give(T* target, Value value) {
  *target = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult count(const char* kind, int change) {
  machine().live[kind] += change;
  return CUDA_SUCCESS;
}

/// A loop's body may not copy to or from pageable memory, which is all that the back end has.
bool acceptCopy(const char* call, const void* host, CUdeviceptr device, size_t bytes) {
  machine().counts.bytesCopied += static_cast<int64_t>(bytes);
  return machine().enterOutsideCapture(call) && machine().requireDevice(pointerTo(device), bytes, 1, call) &&
         Machine::require(!machine().isDeviceAddress(host), "a device address is passed as the host's");
}

CUresult upload(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  if (!acceptCopy("cuMemcpyHtoDAsync", from, to, bytes)) return kFailed;
  const std::string staged(static_cast<const char*>(from), bytes);
  return statusOf(machine().submit(stream, [=] { std::memcpy(pointerTo(to), staged.data(), bytes); }));
}

CUresult download(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  if (!acceptCopy("cuMemcpyDtoHAsync", to, from, bytes)) return kFailed;
  // A copy to pageable memory is complete on return, whatever its name.
  const bool queued = machine().submit(stream, [=] { std::memcpy(to, pointerTo(from), bytes); });
  machine().drain();
  return statusOf(queued);
}

CUresult fill(CUdeviceptr to, unsigned word, size_t words, CUstream stream) {
  return statusOf(
      machine().enter() && machine().requireDevice(pointerTo(to), 4 * words, 4, "cuMemsetD32Async") &&
      machine().submit(stream, [=] { std::fill_n(reinterpret_cast<unsigned*>(to), words, word); }));
}

CUresult allocate(CUdeviceptr* address, size_t bytes) {
  if (!machine().enterOutsideCapture("cuMemAlloc") || !Machine::require(bytes != 0, "an empty allocation"))
    return kFailed;
  char* data = machine().allocate(bytes);
  if (data == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(data);
  return count("allocation", 1);
}

CUresult synchronise(CUstream /*stream*/) {
  const bool entered = machine().enterOutsideCapture("cuStreamSynchronize");
  ++machine().counts.waits;
  machine().drain();
  return statusOf(entered);
}

CUresult loadModule(CUmodule* module, const void* image) {
  if (!machine().enterOutsideCapture("cuModuleLoadData")) return kFailed;
  const std::string source = static_cast<const char*>(image);
  if (machine().refusal == Refusal::steeringModule && source.find("  endTrip(a);") != std::string::npos) {
    return CUDA_ERROR_INVALID_IMAGE;
  }
  *module = reinterpret_cast<CUmodule>(new Functions(compileForHost(source)));
  return count("module", 1);
}

CUresult findFunction(CUfunction* function, CUmodule module, const char* name) {
  const Functions& functions = *reinterpret_cast<Functions*>(module);
  if (!machine().enter() || !functions.contains(name)) return CUDA_ERROR_NOT_FOUND;
  return give(function, reinterpret_cast<CUfunction>(const_cast<HostKernel*>(functions.at(name))));
}

CUresult launch(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads,
                unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** parameters,
                void** extra) {
  ++machine().counts.kernelLaunches;
  const Operation operation =
      launchOf({function, blocks, gridY, gridZ, threads, blockY, blockZ, sharedBytes, parameters, extra});
  return statusOf(operation && machine().submit(stream, operation));
}

const std::string& sourceOf(nvrtcProgram program) { return *reinterpret_cast<std::string*>(program); }

template <class T>
nvrtcResult answer(T* target, T value) {
  *target = value;
  return NVRTC_SUCCESS;
}

}  // namespace

Operation launchOf(const CUDA_KERNEL_NODE_PARAMS& params) {
  const bool plain = params.gridDimY * params.gridDimZ * params.blockDimY * params.blockDimZ == 1 &&
                     params.sharedMemBytes == 0 && params.extra == nullptr &&
                     params.blockDimX == kBlockThreads;
  const unsigned blocks = params.gridDimX;
  if (!machine().enter() || !Machine::require(plain, "a launch of an unknown form") ||
      !Machine::require(blocks > 0 && blocks < 1U << 31, "a grid of a wrong size")) {
    return {};
  }
  const auto* kernel = reinterpret_cast<const HostKernel*>(params.func);
  Machine::require(kernel->parameterBytes <= 32764, "the parameters are too large");
  const std::string parameter(static_cast<const char*>(params.kernelParams[0]), kernel->parameterBytes);
  return [=] { runGrid(*kernel, blocks, parameter); };
}

const Driver& driver() {
  static const Driver table{
      .init = [](unsigned) { return machine().gpus == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; },
      .version = [](int* version) { return give(version, machine().driverVersion); },
      .errorName = [](CUresult, const char** name) { return give(name, "CUDA_ERROR_OF_THE_STAND_IN"); },
      .deviceCount = [](int* gpus) { return give(gpus, machine().gpus); },
      .device = [](CUdevice* device, int index) { return give(device, index); },
      .deviceName =
          [](char* name, int size, CUdevice) {
            return statusOf(std::snprintf(name, static_cast<size_t>(size), "host stand-in") > 0);
          },
      .deviceAttribute =
          [](int* value, CUdevice_attribute which, CUdevice) {
            return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
          },
      .deviceMemory = [](size_t* bytes, CUdevice) { return give(bytes, machine().memoryBytes); },
      .retainContext =
          [](CUcontext* context, CUdevice) {
            *context = reinterpret_cast<CUcontext>(&machine());
            return count("context", 1);
          },
      .releaseContext = [](CUdevice) { return count("context", -1); },
      .pushContext = [](CUcontext) { return statusOf(++machine().contextDepth > 0); },
      .popContext =
          [](CUcontext*) {
            return statusOf(Machine::require(machine().contextDepth-- > 0, "no context to pop"));
          },
      .createStream =
          [](CUstream* stream, unsigned) {
            *stream = machine().stream();
            return machine().enter() ? count("stream", 1) : kFailed;
          },
      .destroyStream = [](CUstream) { return count("stream", -1); },
      .synchronise = synchronise,
      .allocate = allocate,
      .free =
          [](CUdeviceptr address) {
            machine().release(pointerTo(address));
            return count("allocation", -1);
          },
      .upload = upload,
      .download = download,
      .fill = fill,
      .loadModule = loadModule,
      .unloadModule =
          [](CUmodule module) {
            Machine::require(machine().isIdle(), "a module is unloaded while work is queued");
            delete reinterpret_cast<Functions*>(module);
            return count("module", -1);
          },
      .findFunction = findFunction,
      .launch = launch,
  };
  return table;
}

const Nvrtc& nvrtc() {
  static const Nvrtc table{
      .version =
          [](int* major, int* minor) {
            *major = 0;
            return answer(minor, 0);
          },
      .errorName = [](nvrtcResult) { return "NVRTC_ERROR_OF_THE_STAND_IN"; },
      .architectureCount = [](int* known) { return answer(known, 1); },
      .architectures = [](int* known) { return answer(known, 90); },
      .create =
          [](nvrtcProgram* program, const char* source, const char*, int, const char* const*,
             const char* const*) {
            return answer(program, reinterpret_cast<nvrtcProgram>(new std::string(source)));
          },
      .destroy =
          [](nvrtcProgram* program) {
            delete &sourceOf(*program);
            return answer<nvrtcProgram>(program, nullptr);
          },
      .compile =
          [](nvrtcProgram, int size, const char* const* options) {
            ++machine().counts.compilations;
            Machine::require(std::count(options, options + size, std::string("--fmad=false")) == 1,
                             "kernels may be contracted");
            return NVRTC_SUCCESS;
          },
      .cubinSize = [](nvrtcProgram program,
                      size_t* size) { return answer(size, sourceOf(program).size() + 1); },
      .cubin =
          [](nvrtcProgram program, char* image) {
            std::memcpy(image, sourceOf(program).c_str(), sourceOf(program).size() + 1);
            return NVRTC_SUCCESS;
          },
  };
  return table;
}

}  // namespace gyre::core::cuda::stand_in
