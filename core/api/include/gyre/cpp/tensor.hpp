#pragma once

#include <iosfwd>
#include <span>
#include <variant>

#include "gyre/cpp/type.hpp"

namespace gyre {

class Device;
class Tensor;
#ifndef GYRE_NO_SOURCE_LINES
class Operand;
#else
using Operand = Tensor;
#endif

namespace detail {

struct TensorAccess;
using ArrayPtr = std::shared_ptr<gyre_array>;

inline ArrayPtr makeArray(const gyre_type& type, const void* data, size_t size) {
  return create<gyre_array>(gyre_array_create, &type, data, size);
}

template <Element T>
ArrayPtr makeArray(std::span<const T> elements, const std::vector<int64_t>& shape) {
  return makeArray(makeType(*dtypeOf<T>(), shape), elements.data(), elements.size_bytes());
}

}  // namespace detail

/// A bare number, data, or a step of the function being recorded. It is immutable, and cheap to copy.
class Tensor {
 public:
  /// No tensor: an optional setting that is left out.
  Tensor() = default;

  // NOLINTBEGIN(google-explicit-constructor): plain values stand in for tensors
  /// A bare number of any C++ type is weak: it takes the precision of the tensor that it meets.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, int> = 0>
  Tensor(T number) : source_(static_cast<double>(number)), type_{GYRE_FLOAT64, 0, {}, 1} {}
  template <class T>
  Tensor(std::complex<T> number) : source_(std::complex<double>(number)), type_{GYRE_COMPLEX128, 0, {}, 1} {}
  template <class T, std::enable_if_t<std::is_same_v<T, bool>, int> = 0>
  Tensor(T flag) : Tensor(detail::makeArray<bool>({&flag, 1}, {})) {}
  /// Copies the elements, which keep their type.
  template <Element T>
  Tensor(const std::vector<T>& elements) : Tensor(arrayOf(elements)) {}
  // NOLINTEND(google-explicit-constructor)

  bool hasValue() const { return !std::holds_alternative<std::monostate>(source_); }
  DType dtype() const { return static_cast<DType>(type().dtype); }
  int rank() const { return type().rank; }
  int ndim() const { return rank(); }

  /// If a size is known only at the call, this is an error: use `dim` or `shapeOf`.
  std::vector<int64_t> shape() const {
    std::vector<int64_t> sizes = detail::sizesOf(type());
    if (std::find(sizes.begin(), sizes.end(), openSize) == sizes.end()) return sizes;
    throw Error(ErrorCode::shape, "shape: the tensor is " + detail::describe(type_) +
                                      ", with a size that is known only at the call; use dim or shapeOf");
  }

  /// The number of elements.
  size_t size() const {
    size_t count = 1;
    for (const int64_t length : shape()) count *= static_cast<size_t>(length);
    return count;
  }

  /// Its one element. To drop an imaginary or fractional part is an error.
  template <Element T = double>
  T item() const {
    const detail::ArrayPtr source = array("item");
    if (size() != 1) {
      throw Error(ErrorCode::shape,
                  "item: the tensor must have one element, but it is " + detail::describe(type_));
    }
    T element{};
    copyAs(source, std::span(&element, 1));
    return element;
  }

  /// Its elements in row-major order, converted as by `item`.
  template <Element T = double>
  std::vector<T> toVector() const {
    const detail::ArrayPtr source = array("toVector");
    const size_t count = size();
    if constexpr (std::is_same_v<T, bool>) {
      const auto flags = std::make_unique<bool[]>(count);
      copyAs(source, std::span(flags.get(), count));
      return std::vector<bool>(flags.get(), flags.get() + count);
    } else {
      std::vector<T> elements(count);
      copyAs(source, std::span(elements));
      return elements;
    }
  }

  /// Its own elements, with no copy. `T` must be their type.
  template <Element T>
  std::span<const T> data() const& {
    const detail::ArrayPtr source = array("data");
    if (dtype() != *detail::dtypeOf<T>()) {
      throw Error(ErrorCode::type, "data: the tensor is " + detail::describe(type_) + ", not " +
                                       nameOf(*detail::dtypeOf<T>()) + "; toVector converts");
    }
    if (const T* number = numberAs<T>()) return {number, 1};
    return {static_cast<const T*>(detail::fetch<const void*>(gyre_array_data, source.get())), size()};
  }
  template <Element T>
  std::span<const T> data() const&& = delete;

  /// Its type and, unless it is recorded, its elements.
  std::string toString() const {
    if (!hasValue()) return "no tensor";
    if (std::holds_alternative<gyre_value>(source_)) return "recorded " + detail::describe(type_);
    return detail::describe(type_) + ' ' +
           detail::textOf(detail::create<gyre_bytes>(gyre_array_format, array("toString").get()));
  }

  /// The same data on a device. A function on a GPU takes it from there; any other use fetches a copy, once.
  Tensor on(const Device& device) const;
  /// Where its data lies: "cpu" or "cuda".
  std::string device() const { return detail::fetch<const char*>(gyre_array_device, array("device").get()); }

  /// `take` along the first axis.
  Tensor operator[](const Operand& index) const;

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const Tensor& tensor) {
    return stream << tensor.toString();
  }

 private:
  friend struct detail::TensorAccess;

  template <class Pointer, std::enable_if_t<std::is_same_v<Pointer, detail::ArrayPtr>, int> = 0>
  explicit Tensor(const Pointer& array)
      : source_(array), type_(detail::fetch<gyre_type>(gyre_array_type, array.get())) {}

  template <class T>
  static detail::ArrayPtr arrayOf(const std::vector<T>& elements) {
    const std::vector<int64_t> shape{static_cast<int64_t>(elements.size())};
    if constexpr (std::is_same_v<T, bool>) {
      const std::vector<uint8_t> bytes(elements.begin(), elements.end());
      return detail::makeArray(detail::makeType(DType::boolean, shape), bytes.data(), bytes.size());
    } else {
      return detail::makeArray<T>(elements, shape);
    }
  }

  template <class T>
  static void copyAs(const detail::ArrayPtr& array, std::span<T> target) {
    detail::check(gyre_array_copy(array.get(), static_cast<gyre_dtype>(*detail::dtypeOf<T>()), target.data(),
                                  target.size_bytes()));
  }

  template <class T>
  const T* numberAs() const {
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::complex<double>>) {
      return std::get_if<T>(&source_);
    } else {
      return nullptr;
    }
  }

  const gyre_type& type() const {
    if (!hasValue()) throw Error(ErrorCode::value, "a Tensor is used before it was given a value");
    return type_;
  }

  detail::ArrayPtr array(const char* subject) const {
    const gyre_type& own = type();
    if (const auto* array = std::get_if<detail::ArrayPtr>(&source_)) return *array;
    if (const auto* number = numberAs<double>()) return detail::makeArray(own, number, sizeof *number);
    if (const auto* number = numberAs<std::complex<double>>())
      return detail::makeArray(own, number, sizeof *number);
    throw Error(ErrorCode::scope, std::string(subject) + ": the tensor is a recorded " +
                                      detail::describe(own) +
                                      ", which has no data; return it from its function, branch on it with " +
                                      "cond, or show it with print");
  }

  std::variant<std::monostate, double, std::complex<double>, detail::ArrayPtr, gyre_value> source_;
  gyre_type type_{};
};

namespace detail {

struct TensorAccess {
  static Tensor of(const ArrayPtr& array) { return Tensor(array); }
  static Tensor of(gyre_graph* graph, gyre_value value) {
    Tensor tensor;
    tensor.type_ = fetch<gyre_type>(gyre_value_type, graph, value);
    tensor.source_.emplace<gyre_value>(value);
    return tensor;
  }
  static const gyre_type& type(const Tensor& tensor) { return tensor.type(); }
  static ArrayPtr array(const Tensor& tensor, const char* subject) { return tensor.array(subject); }
  template <class Source>
  static const Source* as(const Tensor& tensor) {
    return std::get_if<Source>(&tensor.source_);
  }
};

/// Takes over handles that a C function has given out.
inline std::vector<Tensor> adopt(const std::vector<gyre_array*>& arrays) {
  std::vector<Owned<gyre_array>> owned(arrays.begin(), arrays.end());
  std::vector<Tensor> tensors;
  tensors.reserve(owned.size());
  for (Owned<gyre_array>& array : owned) tensors.push_back(TensorAccess::of(std::move(array)));
  return tensors;
}

}  // namespace detail

/// Copies a contiguous range, such as a vector, an array or a span, in row-major order.
template <class Range, Element T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
Tensor tensor(const Range& elements, const std::vector<int64_t>& shape) {
  return detail::TensorAccess::of(detail::makeArray<T>({std::data(elements), std::size(elements)}, shape));
}

template <class Range, Element T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
Tensor tensor(const Range& elements) {
  return tensor(elements, {static_cast<int64_t>(std::size(elements))});
}

template <Element T>
Tensor tensor(std::initializer_list<T> elements, const std::vector<int64_t>& shape) {
  return tensor(std::span(elements.begin(), elements.size()), shape);
}

template <Element T>
Tensor tensor(std::initializer_list<T> elements) {
  return tensor(std::span(elements.begin(), elements.size()));
}

/// A scalar that keeps its C++ type, as a bare number does not.
template <Element T>
Tensor tensor(T element) {
  return tensor(std::span(&element, 1), {});
}

}  // namespace gyre
