// The settings of ops, written as in `fft(x, {.n = 1024, .axis = 0})`. The defaults are JavaScript's.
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
  Shape(const Size& size) : sizes{size} {}
  template <std::integral T>
  Shape(T size) : sizes{size} {}

  std::vector<Size> sizes;
};

/// One axis, or a list of them.
struct Axes {
  Axes() = default;
  Axes(int axis) : list(std::in_place, 1, axis) {}
  Axes(std::initializer_list<int> axes) : list(axes) {}
  Axes(std::vector<int> axes) : list(std::move(axes)) {}

  std::optional<std::vector<int>> list;
};

/// "hann", "hamming", "blackman" or "rect", or the window's samples.
struct Window {
  Window() = default;
  Window(const char* windowName) : name(windowName) {}
  Window(std::string windowName) : name(std::move(windowName)) {}
  Window(Tensor windowSamples) : samples(std::move(windowSamples)) {}

  std::string name;
  Tensor samples;
};

// NOLINTEND(google-explicit-constructor)

struct DTypeOptions {
  std::optional<DType> dtype{};
};

struct AxisOptions {
  std::optional<int> axis{};
};

struct AxesOptions {
  Axes axes{};
};

struct ReduceOptions {
  Axes axis{};
  std::optional<bool> keepdims{};
};

struct ArgReduceOptions {
  std::optional<int> axis{};
  std::optional<bool> keepdims{};
};

struct LinspaceOptions {
  std::optional<bool> endpoint{};
  std::optional<DType> dtype{};
};

struct EyeOptions {
  Size k{};
  std::optional<DType> dtype{};
};

struct RoundOptions {
  std::optional<int> decimals{};
};

struct PadOptions {
  std::string mode{};  ///< "constant", "edge", "reflect", "symmetric" or "wrap"
  Tensor constantValues{};
};

struct RollOptions {
  Axes axis{};
};

struct SliceOptions {
  std::optional<int> axis{};
  std::optional<int> step{};
};

struct FftOptions {
  Size n{};
  std::optional<int> axis{};
  std::string norm{};  ///< "backward", "ortho" or "forward"
};

struct FftnOptions {
  Shape s{};
  Axes axes{};
  std::string norm{};
};

struct FrequencyOptions {
  Tensor d{};
  std::optional<DType> dtype{};
};

struct StftOptions {
  Size nFft{};
  Size hop{};
  Window window{};
  std::optional<bool> center{};
};

struct IstftOptions {
  Size nFft{};
  Size hop{};
  Window window{};
  std::optional<bool> center{};
  Size length{};
};

struct WindowOptions {
  std::optional<bool> periodic{};
  std::optional<DType> dtype{};
};

struct FrameOptions {
  Size size{};
  Size hop{};
};

struct OverlapAddOptions {
  Size hop{};
};

struct ConvolveOptions {
  std::string mode{};  ///< "full", "same" or "valid"
  Axes axes{};
};

struct DctOptions {
  std::optional<int> type{};
  Size n{};
  std::optional<int> axis{};
  std::string norm{};
};

}  // namespace gyre
