// Written by ./dev generate from the table of ops in core/ops. Do not edit.
// clang-format off
#pragma once

#include "gyre/cpp/options.hpp"

namespace gyre {

struct DTypeOptions {
  /// The type of the result.
  std::optional<DType> dtype{};
};

struct LinspaceOptions {
  /// Whether `stop` is the last number, or is left out. The default is true.
  std::optional<bool> endpoint{};
  /// The type of the result.
  std::optional<DType> dtype{};
};

struct EyeOptions {
  /// How far above the main diagonal the ones are. The default is 0.
  Size k{};
  /// The type of the result. The default is DType::float64.
  std::optional<DType> dtype{};
};

struct FrequencyOptions {
  /// The distance between samples. The default is 1.
  Tensor d{};
  /// The type of the result. The default is DType::float64.
  std::optional<DType> dtype{};
};

struct WindowOptions {
  /// Whether it is periodic, as for spectra, or symmetric. The default is true.
  std::optional<bool> periodic{};
  /// The type of the result. The default is DType::float64.
  std::optional<DType> dtype{};
};

struct RoundOptions {
  /// How many decimal places to keep. The default is 0.
  std::optional<int> decimals{};
};

struct ReduceOptions {
  /// What to reduce over; by default, everything.
  Axes axis{};
  /// Leaves each reduced axis in place, with a size of 1. The default is false.
  std::optional<bool> keepdims{};
};

struct ArgReduceOptions {
  /// What to reduce over; by default, everything.
  std::optional<int> axis{};
  /// Leaves each reduced axis in place, with a size of 1. The default is false.
  std::optional<bool> keepdims{};
};

struct AxisOptions {
  /// The axis to work along. Negative ones count from the end.
  std::optional<int> axis{};
};

struct PadOptions {
  /// What the new elements are, as in NumPy. The choices are "constant", "edge", "reflect", "symmetric" or
  /// "wrap". The default is "constant".
  std::string mode{};
  /// What the constant mode pads with; by default 0.
  Tensor constantValues{};
};

struct RollOptions {
  /// The axes to roll along.
  Axes axis{};
};

struct SliceOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// The distance between the entries that are taken. A negative one goes backward. The default is 1.
  std::optional<int> step{};
};

struct FftOptions {
  /// The length of the transform: the input is cropped or padded with zeros to fit.
  Size n{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// Which direction is scaled, as in NumPy. The choices are "backward", "ortho" or "forward". The default is
  /// "backward".
  std::string norm{};
};

struct FftnOptions {
  /// The length of the transform along each of `axes`.
  Shape s{};
  /// The axes to transform.
  Axes axes{};
  /// Which direction is scaled, as in NumPy. The choices are "backward", "ortho" or "forward". The default is
  /// "backward".
  std::string norm{};
};

struct AxesOptions {
  /// The axes to shift.
  Axes axes{};
};

struct DctOptions {
  /// Which of the four transforms it is. The choices are 1, 2, 3 or 4. The default is 2.
  std::optional<int> type{};
  /// The length of the transform: the input is cropped or padded with zeros to fit.
  Size n{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// Which direction is scaled, as in NumPy. The choices are "backward", "ortho" or "forward". The default is
  /// "backward".
  std::string norm{};
};

struct FrameOptions {
  /// The length of a frame.
  Size size{};
  /// The step between frames, which must be given.
  Size hop{};
};

struct OverlapAddOptions {
  /// The step between frames, which must be given.
  Size hop{};
};

struct StftOptions {
  /// The length of a frame.
  Size nFft{};
  /// The step between frames; by default `nFft / 4`.
  Size hop{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman" or "rect". The
  /// default is "hann".
  Window window{};
  /// Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
};

struct IstftOptions {
  /// The length of a frame.
  Size nFft{};
  /// The step between frames; by default `nFft / 4`.
  Size hop{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman" or "rect". The
  /// default is "hann".
  Window window{};
  /// Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
  /// How many samples to give; by default, all that the frames cover.
  Size length{};
};

struct ConvolveOptions {
  /// How much of the convolution to give, as in SciPy. The choices are "full", "same" or "valid". The default
  /// is "full".
  std::string mode{};
  /// The axes to convolve along; by default all.
  Axes axes{};
};

}  // namespace gyre
