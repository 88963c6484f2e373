// The types of ops' settings. The structs that hold them, as in `fft(x, {.n = 1024})`, are generated.
#pragma once

#include <concepts>

#include "gyre/cpp/tensor.hpp"

namespace gyre {

/// A number, or a scalar computed from `dim` and constants.
using Size = Tensor;

// NOLINTBEGIN(google-explicit-constructor): these are written as plain values

/// One size, or a list of them.
struct Shape {
  Shape() = default;
  Shape(std::initializer_list<Size> list) : sizes(list) {}
  Shape(std::vector<Size> list) : sizes(std::move(list)) {}
  Shape(const std::vector<int64_t>& list) : sizes(list.begin(), list.end()) {}
  Shape(const Size& size) : sizes{size}, isLone(true) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Shape(T size) : sizes{size}, isLone(true) {}

  std::vector<Size> sizes;
  /// It was not written as a list. To `split`, 2 is a number of parts, and {2} an index.
  bool isLone = false;
};

/// One axis, or a list of them.
struct Axes {
  Axes() = default;
  Axes(int axis) : list(std::in_place, 1, axis), isLone(true) {}
  Axes(std::initializer_list<int> axes) : list(axes) {}
  Axes(std::vector<int> axes) : list(std::move(axes)) {}

  std::optional<std::vector<int>> list;
  /// It was not written as a list. To `tensordot`, that makes it a count.
  bool isLone = false;
};

/// A window's name, or its samples. The option `windowNumber` goes with a name such as "kaiser".
struct Window {
  Window() = default;
  Window(const char* windowName) : name(windowName) {}
  Window(std::string windowName) : name(std::move(windowName)) {}
  Window(Tensor windowSamples) : samples(std::move(windowSamples)) {}

  std::string name;
  Tensor samples;
};

/// A setting that may also be one of some texts, as a `padding` may be "same".
template <class T>
struct TextOr {
  TextOr() = default;
  TextOr(const char* choice) : text(choice) {}
  TextOr(std::string choice) : text(std::move(choice)) {}
  TextOr(std::initializer_list<Size> list) : value(list) {}
  template <class Given, std::enable_if_t<!std::is_convertible_v<Given, std::string>, int> = 0>
  TextOr(const Given& given) : value(given) {}

  std::string text;
  T value{};
};

/// What an op gives if its options decide how many results it has, as `zi` does. A lone one converts to a
/// tensor.
struct Results : std::vector<Tensor> {
  operator Tensor() const {
    if (size() != 1) throw Error(ErrorCode::type, "the op gave several results: index them to choose one");
    return front();
  }
};

// NOLINTEND(google-explicit-constructor)

}  // namespace gyre
