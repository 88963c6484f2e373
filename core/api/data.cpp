#include "api/data.hpp"

#include <cstring>

#include "api/device.hpp"
#include "gyre/buffers.h"

using namespace gyre;
using namespace gyre::api;

namespace {

void checkData(const core::Type& type, const void* data, size_t size) {
  checkSizes("tensor", type.shape);
  if (type.shape.isOpen()) refuse(ErrorCode::shape, "data cannot have the open shape ", type.shape);
  if (type.bytes() != size) {
    refuse(ErrorCode::shape, type, " takes ", type.bytes(), " bytes, but the data has ", size);
  }
  if (size > 0) checkNotNull(data, "data");
}

/// Every element is converted before any is handed on, so that a refusal changes nothing.
core::Tensor converted(std::string_view subject, const core::TensorView& source, core::DType dtype) {
  core::Tensor result(core::Type{dtype, source.type.shape});
  convertExactly(subject, source, dtype, result.data());
  return result;
}

core::TensorView viewOf(const gyre_type* type, const void* data, size_t size) {
  core::TensorView view{toCore(need(type, "type")), static_cast<const std::byte*>(data)};
  checkData(view.type, data, size);
  return view;
}

void setVariable(core::Variable& variable, const core::TensorView& value) {
  const core::DType dtype = variable.type().dtype;
  if (value.type.dtype == dtype) return variable.set(value);
  variable.set(converted(describe(variable), value, dtype).view());
}

}  // namespace

std::unique_ptr<gyre_array> api::copyToArray(const core::TensorView& view, bool fromVariable) {
  return std::make_unique<gyre_array>(std::make_shared<core::Tensor>(view), fromVariable);
}

std::vector<core::Shape> api::shapesOf(std::span<gyre_array* const> inputs) {
  std::vector<core::Shape> shapes;
  for (const gyre_array* input : inputs) shapes.push_back(need(input, "an input").type().shape);
  return shapes;
}

const char* gyre_bytes_data(const gyre_bytes* bytes) {
  return bytes != nullptr ? bytes->contents.c_str() : nullptr;
}

size_t gyre_bytes_size(const gyre_bytes* bytes) { return bytes != nullptr ? bytes->contents.size() : 0; }

void gyre_bytes_destroy(gyre_bytes* bytes) { delete bytes; }

gyre_status gyre_array_create(const gyre_type* type, const void* data, size_t size, gyre_array** array) {
  return guarded(__func__, [&] {
    auto& result = need(array, "array");
    result = copyToArray(viewOf(type, data, size), false).release();
  });
}

gyre_status gyre_array_type(const gyre_array* array, gyre_type* type) {
  return guarded(__func__, [&] { need(type, "type") = toPublic(need(array, "array").type()); });
}

gyre_status gyre_array_data(const gyre_array* array, const void** data) {
  return guarded(__func__, [&] { need(data, "data") = need(array, "array").view().data; });
}

gyre_status gyre_array_copy(const gyre_array* array, gyre_dtype dtype, void* data, size_t size) {
  return guarded(__func__, [&] {
    const gyre_array& source = need(array, "array");
    const core::DType wanted = toCore(dtype);
    checkData({wanted, source.type().shape}, data, size);
    if (size == 0) return;
    if (wanted == source.type().dtype) {
      std::memcpy(data, source.view().data, size);
    } else {
      std::memcpy(data, converted("the copy", source.view(), wanted).data(), size);
    }
  });
}

gyre_status gyre_array_format(const gyre_array* array, gyre_bytes** text) {
  return guarded(__func__, [&] {
    auto& result = need(text, "text");
    result = new gyre_bytes{describe(need(array, "array").view())};
  });
}

gyre_status gyre_array_on_device(const gyre_array* array, const gyre_device* device, gyre_array** placed) {
  return guarded(__func__, [&] {
    const gyre_array& source = need(array, "array");
    auto& result = need(placed, "placed");
    if (!need(device, "device").isGpu()) {
      result = new gyre_array(source.tensor(), source.fromVariable());
    } else if (source.memory()) {
      result = new gyre_array(source);
    } else {
      result = new gyre_array(source.type(), device->placement.device->store(source.view()),
                              source.fromVariable());
    }
  });
}

gyre_status gyre_array_device(const gyre_array* array, const char** kind) {
  return guarded(__func__, [&] { need(kind, "kind") = need(array, "array").memory() ? "cuda" : "cpu"; });
}

void gyre_array_destroy(gyre_array* array) { delete array; }

gyre_status gyre_variable_create(const char* name, const gyre_array* initial, gyre_variable** variable) {
  return guarded(__func__, [&] {
    auto& result = need(variable, "variable");
    const core::TensorView value = need(initial, "initial").view();
    result = new gyre_variable{std::make_shared<core::Variable>(name != nullptr ? name : "", value)};
  });
}

gyre_status gyre_variable_name(const gyre_variable* variable, const char** name) {
  return guarded(__func__, [&] { need(name, "name") = need(variable, "variable").variable->name().c_str(); });
}

gyre_status gyre_variable_type(const gyre_variable* variable, gyre_type* type) {
  return guarded(__func__,
                 [&] { need(type, "type") = toPublic(need(variable, "variable").variable->type()); });
}

gyre_status gyre_variable_get(const gyre_variable* variable, gyre_array** value) {
  return guarded(__func__, [&] {
    auto& result = need(value, "value");
    result = copyToArray(need(variable, "variable").variable->view(), true).release();
  });
}

gyre_status gyre_variable_set(gyre_variable* variable, const gyre_array* value) {
  return guarded(__func__, [&] {
    core::Variable& target = *need(variable, "variable").variable;
    setVariable(target, need(value, "value").view());
  });
}

gyre_status gyre_variable_set_data(gyre_variable* variable, const gyre_type* type, const void* data,
                                   size_t size) {
  return guarded(__func__, [&] {
    core::Variable& target = *need(variable, "variable").variable;
    setVariable(target, viewOf(type, data, size));
  });
}

void gyre_variable_destroy(gyre_variable* variable) { delete variable; }
