// Exchanging arrays with other libraries, as DLPack tensors.
#include <dlpack/dlpack.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "api/data.hpp"
#include "api/device.hpp"
#include "gyre/buffers.h"

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "DLPack 1.x is needed"
#endif

using namespace gyre;
using namespace gyre::api;

namespace {

/// In the order of gyre_dtype.
constexpr std::array<DLDataType, GYRE_COMPLEX128 + 1> kDlpackTypes{{{kDLBool, 8, 1},
                                                                    {kDLInt, 32, 1},
                                                                    {kDLUInt, 32, 1},
                                                                    {kDLFloat, 32, 1},
                                                                    {kDLFloat, 64, 1},
                                                                    {kDLComplex, 64, 1},
                                                                    {kDLComplex, 128, 1}}};

std::string nameOfDlpackType(DLDataType dtype) {
  constexpr std::array kNames{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  return dtype.code < kNames.size() ? core::text(kNames[dtype.code], int{dtype.bits})
                                    : core::text("code ", int{dtype.code}, " of ", int{dtype.bits}, " bits");
}

core::DType dtypeOfDlpack(DLDataType dtype) {
  if (dtype.lanes != 1) refuse(ErrorCode::type, "an element must have 1 lane, but it has ", int{dtype.lanes});
  const auto found = std::ranges::find_if(
      kDlpackTypes, [&](DLDataType each) { return each.code == dtype.code && each.bits == dtype.bits; });
  if (found == kDlpackTypes.end()) refuse(ErrorCode::type, "there is no dtype ", nameOfDlpackType(dtype));
  return static_cast<core::DType>(found - kDlpackTypes.begin());
}

core::Type typeOfDlpack(const DLTensor& tensor) {
  core::Type type{dtypeOfDlpack(tensor.dtype), {}};
  checkRank(tensor.ndim);
  for (const int64_t size : needList(tensor.shape, static_cast<size_t>(tensor.ndim), "the shape")) {
    if (size < 0) refuse(ErrorCode::shape, "a size must not be negative, but one is ", size);
    type.shape.push_back(core::Size(size));
  }
  checkSizes("tensor", type.shape);
  return type;
}

/// Libraries give any stride to an axis of one element.
void checkIsPacked(const DLTensor& tensor) {
  if (tensor.strides == nullptr) return;
  int64_t packed = 1;
  for (int32_t axis = tensor.ndim; axis-- > 0; packed *= tensor.shape[axis]) {
    if (tensor.shape[axis] == 1 || tensor.strides[axis] == packed) continue;
    refuse(ErrorCode::value, "the tensor must be packed in row-major order, but axis ", axis,
           " has the stride ", tensor.strides[axis], ", not ", packed);
  }
}

core::TensorView viewOfDlpack(const DLTensor& tensor) {
  const core::Type type = typeOfDlpack(tensor);
  if (type.bytes() == 0) return {type, nullptr};
  checkIsPacked(tensor);
  checkNotNull(tensor.data, "the data");
  return {type, static_cast<const std::byte*>(tensor.data) + tensor.byte_offset};
}

std::unique_ptr<gyre_array> arrayOfDlpack(const gyre_device* device, const DLTensor& tensor,
                                          const std::shared_ptr<const void>& owner) {
  const auto [kind, number] = tensor.device;
  if (kind != kDLCPU && kind != kDLCUDA) {
    refuse(ErrorCode::device, "the tensor must be on the CPU or on CUDA, but its device type is ", int{kind});
  }
  const core::TensorView view = viewOfDlpack(tensor);
  if (kind == kDLCPU) return copyToArray(view, false);
  if (number != 0) refuse(ErrorCode::device, "only GPU 0 can be used, but the tensor is on GPU ", number);
  if (device == nullptr || !device->isGpu())
    refuse(ErrorCode::device, "a tensor on CUDA needs the device 'cuda'");
  return std::make_unique<gyre_array>(
      view.type, device->placement.device->borrow(view.data, view.type.bytes(), owner), false);
}

template <class Managed>
void deleteDlpack(Managed* managed) {
  if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
}

template <class Managed>
gyre_array* importDlpack(const gyre_device* device, Managed& managed) {
  // It holds nothing until no failure is left, as the tensor is the caller's until then.
  const auto owner =
      std::make_shared<std::unique_ptr<Managed, void (*)(Managed*)>>(nullptr, deleteDlpack<Managed>);
  std::unique_ptr<gyre_array> array = arrayOfDlpack(device, managed.dl_tensor, owner);
  owner->reset(&managed);
  return array.release();
}

/// All that an exported tensor points to.
template <class Managed>
struct DlpackExport {
  gyre_array array;
  gyre_type type;
  std::array<int64_t, GYRE_MAX_RANK> strides{};
  Managed managed{};
};

template <class Managed>
Managed* exportDlpack(const gyre_array& array) {
  const core::DeviceMemoryPtr memory = array.memory();
  const std::byte* data = memory ? memory->lend() : array.view().data;
  auto* const held = new DlpackExport<Managed>{array, toPublic(array.type())};
  const bool isEmpty = array.type().bytes() == 0;
  int64_t packed = 1;
  for (int32_t axis = held->type.rank; axis-- > 0; packed *= held->type.shape[axis])
    held->strides[static_cast<size_t>(axis)] = packed;
  held->managed.dl_tensor = {.data = isEmpty ? nullptr : const_cast<std::byte*>(data),
                             .device = {memory ? kDLCUDA : kDLCPU, 0},
                             .ndim = held->type.rank,
                             .dtype = kDlpackTypes[static_cast<size_t>(held->type.dtype)],
                             .shape = held->type.shape,
                             .strides = held->strides.data(),
                             .byte_offset = 0};
  held->managed.manager_ctx = held;
  held->managed.deleter = [](Managed* self) {
    delete static_cast<DlpackExport<Managed>*>(self->manager_ctx);
  };
  return &held->managed;
}

std::atomic<gyre_capsule_is_valid> capsuleIsValid;
std::atomic<gyre_capsule_get_pointer> capsulePointer;

/// Whoever takes a capsule's tensor gives the capsule another name.
template <class Managed>
void deleteIfNamed(void* capsule, const char* name) {
  if (capsuleIsValid.load()(capsule, name) != 0)
    deleteDlpack(static_cast<Managed*>(capsulePointer.load()(capsule, name)));
}

}  // namespace

gyre_status gyre_array_from_dlpack(const gyre_device* device, DLManagedTensorVersioned* tensor,
                                   gyre_array** array) {
  return guarded(__func__, [&] {
    auto& result = need(array, "array");
    const uint32_t major = need(tensor, "tensor").version.major;
    if (major != DLPACK_MAJOR_VERSION) {
      refuse(ErrorCode::value, "DLPack's major version must be ", DLPACK_MAJOR_VERSION, ", but it is ",
             major);
    }
    result = importDlpack(device, *tensor);
  });
}

gyre_status gyre_array_to_dlpack(const gyre_array* array, DLManagedTensorVersioned** tensor) {
  return guarded(__func__, [&] {
    auto& result = need(tensor, "tensor");
    result = exportDlpack<DLManagedTensorVersioned>(need(array, "array"));
    result->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    result->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  });
}

gyre_status gyre_array_from_legacy_dlpack(const gyre_device* device, DLManagedTensor* tensor,
                                          gyre_array** array) {
  return guarded(__func__, [&] {
    auto& result = need(array, "array");
    result = importDlpack(device, need(tensor, "tensor"));
  });
}

gyre_status gyre_array_to_legacy_dlpack(const gyre_array* array, DLManagedTensor** tensor) {
  return guarded(__func__, [&] {
    auto& result = need(tensor, "tensor");
    result = exportDlpack<DLManagedTensor>(need(array, "array"));
  });
}

void gyre_capsule_set_functions(gyre_capsule_is_valid is_valid, gyre_capsule_get_pointer get_pointer) {
  capsuleIsValid = is_valid;
  capsulePointer = get_pointer;
}

void gyre_capsule_destructor(void* capsule) {
  if (capsuleIsValid.load() == nullptr || capsulePointer.load() == nullptr) return;
  deleteIfNamed<DLManagedTensorVersioned>(capsule, "dltensor_versioned");
  deleteIfNamed<DLManagedTensor>(capsule, "dltensor");
}
