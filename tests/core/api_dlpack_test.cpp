// DLPack and the placing of arrays, without a GPU. tests/cuda/arrays_test.cpp has the rest.
#include <dlpack/dlpack.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "gyre/buffers.h"
#include "gyre/gyre.hpp"

namespace gyre {
namespace {

using Numbers = std::vector<double>;
using detail::create;
using detail::fetch;

/// Has another library's tensor of 2 by 3 numbers.
class ApiDlpack : public testing::Test {
 protected:
  /// What importing it says once `spoil` has changed it. The tensor must still be ours.
  template <class Spoil>
  std::string refusalOf(const Spoil& spoil) {
    DLManagedTensorVersioned copy = managed;
    spoil(copy.dl_tensor);
    gyre_array* array = nullptr;
    const gyre_status status = gyre_array_from_dlpack(cpu.handle(), &copy, &array);
    EXPECT_EQ(array, nullptr);
    EXPECT_EQ(deletions, 0);
    const std::string message = gyre_last_error();
    return gyre_status_name(status) + message.substr(message.find(':'));
  }

  const Device cpu = Device::cpu({.threads = 1});
  int deletions = 0;
  double elements[7]{0, 1, 2, 3, 4, 5, 6};
  int64_t shape[2]{2, 3};
  int64_t strides[2]{3, 1};
  DLManagedTensorVersioned managed{
      {1, 0},
      &deletions,
      [](DLManagedTensorVersioned* self) { ++*static_cast<int*>(self->manager_ctx); },
      0,
      {elements, {kDLCPU, 0}, 2, {kDLFloat, 64, 1}, shape, strides, 0}};
};

TEST_F(ApiDlpack, ATensorOnTheCpuIsCopiedAndDeletedAtOnce) {
  const Tensor x = fromDlpack(&managed);
  EXPECT_EQ(deletions, 1);
  elements[0] = 9;
  EXPECT_EQ(x.toString(), "float64[2, 3] [[0, 1, 2], [3, 4, 5]]");
  EXPECT_EQ(x.device(), "cpu");
}

TEST_F(ApiDlpack, AnOffsetNoStridesNoDeleterAndALaterMinorVersionAreTaken) {
  managed.dl_tensor.byte_offset = sizeof(double);
  managed.dl_tensor.strides = nullptr;
  managed.deleter = nullptr;
  managed.version.minor = 99;
  EXPECT_EQ(fromDlpack(&managed, cpu).toVector(), (Numbers{1, 2, 3, 4, 5, 6}));
}

TEST_F(ApiDlpack, StridesThatReachNoElementAreIgnored) {
  shape[0] = 1;
  strides[0] = -7;
  EXPECT_EQ(fromDlpack(&managed).toVector(), (Numbers{0, 1, 2}));
  shape[0] = strides[1] = 0;
  managed.dl_tensor.data = nullptr;
  EXPECT_EQ(fromDlpack(&managed).shape(), (std::vector<int64_t>{0, 3}));
  managed.dl_tensor = {elements + 4, {kDLCPU, 0}, 0, {kDLFloat, 64, 1}, nullptr, nullptr, 0};
  EXPECT_EQ(fromDlpack(&managed).item(), 4);
  EXPECT_EQ(deletions, 3);
}

TEST_F(ApiDlpack, AWrongTypeIsRefused) {
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.dtype.code = kDLInt; }), "type: there is no dtype int64");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.dtype.code = 99; }), "type: there is no dtype code 99 of 64 bits");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.dtype.lanes = 4; }),
            "type: an element must have 1 lane, but it has 4");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.ndim = 9; }), "limit: the rank must be from 0 to 8, but it is 9");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.ndim = -1; }), "shape: the rank must be from 0 to 8, but it is -1");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.shape = nullptr; }), "value: the shape is null");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.shape[0] = -1; }),
            "shape: a size must not be negative, but one is -1");
  EXPECT_TRUE(refusalOf([](DLTensor& t) { t.shape[0] = INT64_MAX; }).starts_with("limit: "));
}

TEST_F(ApiDlpack, DataThatCannotBeReachedIsRefused) {
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.data = nullptr; }), "value: the data is null");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.device.device_type = kDLROCM; }),
            "device: the tensor must be on the CPU or on CUDA, but its device type is 10");
  EXPECT_EQ(refusalOf([](DLTensor& t) {
              t.device = {kDLCUDA, 1};
            }),
            "device: only GPU 0 can be used, but the tensor is on GPU 1");
  EXPECT_EQ(refusalOf([](DLTensor& t) {
              t.device = {kDLCUDA, 0};
            }),
            "device: a tensor on CUDA needs the device 'cuda'");
  EXPECT_EQ(refusalOf([](DLTensor& t) { t.strides[0] = 4; }),
            "value: the tensor must be packed in row-major order, but axis 0 has the stride 4, not 3");
  managed.version.major = 2;
  EXPECT_EQ(refusalOf([](DLTensor&) {}), "value: DLPack's major version must be 1, but it is 2");
}

TEST_F(ApiDlpack, NullsAndALackOfMemoryLeaveTheTensorWithItsOwner) {
  gyre_array* array = nullptr;
  DLManagedTensorVersioned* exported = nullptr;
  EXPECT_EQ(gyre_array_from_dlpack(nullptr, nullptr, &array), GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_array_from_dlpack(nullptr, &managed, nullptr), GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_array_to_dlpack(nullptr, &exported), GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_array_on_device(nullptr, cpu.handle(), &array), GYRE_ERROR_VALUE);
  setMemoryLimit(1);
  EXPECT_EQ(gyre_array_from_dlpack(nullptr, &managed, &array), GYRE_ERROR_MEMORY);
  setMemoryLimit(0);
  EXPECT_EQ(deletions, 0);
}

TEST_F(ApiDlpack, AnExportSharesTheDataAndOutlivesItsTensor) {
  Tensor x = tensor({1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F}, {2, 3});
  DLManagedTensorVersioned* exported = toDlpack(x);
  const DLTensor& given = exported->dl_tensor;
  EXPECT_EQ(given.data, x.data<float>().data());
  x = {};
  EXPECT_EQ(exported->version.major, 1U);
  EXPECT_EQ(exported->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_EQ(given.device.device_type, kDLCPU);
  EXPECT_EQ(std::vector(given.strides, given.strides + given.ndim), (std::vector<int64_t>{3, 1}));
  EXPECT_EQ(fromDlpack(exported).toString(), "float32[2, 3] [[1, 2, 3], [4, 5, 6]]");
}

TEST_F(ApiDlpack, EveryDtypeComesBackInBothForms) {
  for (gyre_dtype dtype = GYRE_BOOL; dtype <= GYRE_COMPLEX128; ++dtype) {
    const gyre_type type{dtype, 1, {3}, 0};
    const auto array = create<gyre_array>(gyre_array_create, &type, elements, 3 * gyre_dtype_size(dtype));
    const std::string expected =
        detail::TensorAccess::of(create<gyre_array>(gyre_array_on_device, array.get(), cpu.handle()))
            .toString();
    EXPECT_EQ(fromDlpack(fetch<DLManagedTensorVersioned*>(gyre_array_to_dlpack, array.get())).toString(),
              expected);
    auto* legacy = fetch<DLManagedTensor*>(gyre_array_to_legacy_dlpack, array.get());
    EXPECT_EQ(legacy->dl_tensor.dtype.bits, 8 * gyre_dtype_size(dtype));
    EXPECT_EQ(detail::TensorAccess::of(create<gyre_array>(gyre_array_from_legacy_dlpack, nullptr, legacy))
                  .toString(),
              expected);
  }
}

TEST_F(ApiDlpack, OnTheCpuPlacingAndKeepingChangeNothing) {
  const Tensor x = tensor({1.0, 2.0});
  const Tensor placed = x.on(Device::automatic());
  EXPECT_EQ(placed.data<double>().data(), x.data<double>().data());
  const Tensor y =
      compile([](const Tensor& a) { return a * 2; }).with({.check = true, .keepOutputs = true})(placed);
  EXPECT_EQ(y.device(), "cpu");
  EXPECT_EQ(y.toVector(), (Numbers{2, 4}));
  EXPECT_EQ((Tensor(2).on(cpu) * tensor(1.0F)).dtype(), DType::float32);
  EXPECT_THROW(compile([&](const Tensor& a) { return a.on(cpu); })(x), Error);
}

TEST_F(ApiDlpack, ABlankRunTakesAnArrayOfItsShapeAndCastsIt) {
  const Function f = compile([](const Tensor& x) { return sum(x); }, {{"x", DType::float64, {openSize}}});
  const gyre_type pair{GYRE_FLOAT64, 1, {2}, 0};
  const auto run = create<gyre_run>(gyre_run_create_blank, f.handle(), 1, &pair);
  const auto give = [&](size_t index, const Tensor& x) {
    return gyre_run_set_input(run.get(), index, detail::TensorAccess::array(x, "x").get());
  };
  EXPECT_EQ(give(0, tensor({1, 2, 3})), GYRE_ERROR_SHAPE);
  EXPECT_EQ(give(1, tensor({1, 2})), GYRE_ERROR_VALUE);
  EXPECT_EQ(give(0, tensor({1, 2})), GYRE_OK);
  EXPECT_EQ(fetch<int32_t>(gyre_run_advance, run.get(), INFINITY), 1);
  EXPECT_EQ(give(0, tensor({1, 2})), GYRE_ERROR_VALUE);
  EXPECT_EQ(detail::TensorAccess::of(create<gyre_array>(gyre_run_outputs, run.get(), 1)).item(), 3);
}

}  // namespace
}  // namespace gyre
