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

struct MeshgridOptions {
  /// With `'xy'`, the first two axes are exchanged. The choices are "xy" or "ij". The default is "xy".
  std::string indexing{};
  /// Leaves a size of 1 where a result only repeats. The default is false.
  std::optional<bool> sparse{};
};

struct WindowOptions {
  /// Whether it is periodic, as for spectra, or symmetric. The default is true.
  std::optional<bool> periodic{};
  /// The type of the result. The default is DType::float64.
  std::optional<DType> dtype{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct RoundOptions {
  /// How many decimal places to keep. The default is 0.
  std::optional<int> decimals{};
};

struct NanToNumOptions {
  /// What replaces NaN. The default is 0.
  Tensor nan{};
  /// What replaces infinity; by default the type's largest number.
  Tensor posinf{};
  /// What replaces minus infinity; by default the type's lowest number.
  Tensor neginf{};
};

struct IscloseOptions {
  /// The difference allowed, as a fraction of `abs(b)`. The default is 0.00001.
  Tensor rtol{};
  /// The difference allowed besides. The default is 1e-8.
  Tensor atol{};
  /// Counts NaN as close to NaN. The default is false.
  std::optional<bool> equalNan{};
};

struct AllcloseOptions {
  /// The difference allowed, as a fraction of `abs(b)`. The default is 0.00001.
  Tensor rtol{};
  /// The difference allowed besides. The default is 1e-8.
  Tensor atol{};
  /// Counts NaN as close to NaN. The default is false.
  std::optional<bool> equalNan{};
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

struct VarOptions {
  /// What to reduce over; by default, everything.
  Axes axis{};
  /// What is taken off the count before dividing by it; by default 0.
  Size ddof{};
  /// Another name for `ddof`.
  Size correction{};
  /// Leaves each reduced axis in place, with a size of 1. The default is false.
  std::optional<bool> keepdims{};
};

struct StdOptions {
  /// What to reduce over; by default, everything.
  Axes axis{};
  /// What is taken off the count before dividing by it; by default 0.
  Size ddof{};
  /// Another name for `ddof`.
  Size correction{};
  /// Leaves each reduced axis in place, with a size of 1. The default is false.
  std::optional<bool> keepdims{};
};

struct CovOptions {
  /// More variables, in the form of `x`.
  Tensor y{};
  /// Whether the variables are rows, or columns. The default is true.
  std::optional<bool> rowvar{};
  /// Makes the default of `ddof` 0. The default is false.
  std::optional<bool> bias{};
  /// What is taken off the count before dividing by it; by default 1.
  Size ddof{};
  /// How often each observation was made.
  Tensor fweights{};
  /// How much each observation counts.
  Tensor aweights{};
};

struct SoftmaxOptions {
  /// What to sum over; by default, everything.
  Axes axis{};
};

struct LogSoftmaxOptions {
  /// What to sum over; by default, everything.
  Axes axis{};
};

struct QuantileOptions {
  /// What to reduce over; by default, everything.
  Axes axis{};
  /// What to give between two elements, as in NumPy. The choices are "lower", "higher", "nearest",
  /// "inverted_cdf", "closest_observation", "midpoint", "averaged_inverted_cdf", "linear",
  /// "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased" or "normal_unbiased". The default is
  /// "linear".
  std::string method{};
  /// Leaves each reduced axis in place, with a size of 1. The default is false.
  std::optional<bool> keepdims{};
};

struct HistogramOptions {
  /// A count of equal bins, or their ascending edges. The default is 10.
  Tensor bins{};
  /// The ends of equal bins; by default, the extremes of `x`.
  Tensor range{};
  /// What each element adds to its bin, in place of 1.
  Tensor weights{};
  /// Scales the counts so that their integral is 1. The default is false.
  std::optional<bool> density{};
};

struct BincountOptions {
  /// The number of bins.
  Size length{};
  /// What each element adds to its bin, in place of 1.
  Tensor weights{};
};

struct DiffOptions {
  /// How many times to take differences. The default is 1.
  std::optional<int> n{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// What is first put before `x`.
  Tensor prepend{};
  /// What is first put after `x`.
  Tensor append{};
};

struct GradientOptions {
  /// One step (by default 1), a step for each of several axes, or the coordinates of one.
  Tensor spacing{};
  /// The axes to give slopes along; by default, all.
  Axes axis{};
  /// The order of accuracy at the ends: 1 or 2. The default is 1.
  std::optional<int> edgeOrder{};
};

struct TrapezoidOptions {
  /// The coordinates of the samples.
  Tensor x{};
  /// The step between the samples; by default 1.
  Tensor dx{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
};

struct SearchsortedOptions {
  /// On which side of equal entries. The choices are "left" or "right". The default is "left".
  std::string side{};
};

struct InterpOptions {
  /// The value before the first point; by default, its own.
  Tensor left{};
  /// The value after the last point; by default, its own.
  Tensor right{};
  /// The period of `x`. `xp` may then be in any order.
  Tensor period{};
};

struct PadOptions {
  /// What the new elements are, as in NumPy. The choices are "constant", "edge", "reflect", "symmetric" or
  /// "wrap". The default is "constant".
  std::string mode{};
  /// What the constant mode pads with: a scalar (by default 0), a pair, or a pair for each axis.
  Tensor constantValues{};
};

struct RollOptions {
  /// The axes to roll along.
  Axes axis{};
};

struct DiagOptions {
  /// How far above the main diagonal. The default is 0.
  Size k{};
};

struct DiagonalOptions {
  /// How far above the main diagonal. The default is 0.
  Size offset{};
  /// The axis of the rows. The default is 0.
  std::optional<int> axis1{};
  /// The axis of the columns. The default is 1.
  std::optional<int> axis2{};
};

struct TrilOptions {
  /// How far above the main diagonal. The default is 0.
  Size k{};
};

struct TriuOptions {
  /// How far above the main diagonal. The default is 0.
  Size k{};
};

struct IndexOptions {
  /// Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
  /// around. The choices are "raise", "clip" or "wrap".
  std::string mode{};
};

struct SliceOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// The distance between the entries that are taken. A negative one goes backward. The default is 1.
  std::optional<int> step{};
};

struct TakeOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
  /// around. The choices are "raise", "clip" or "wrap". The default is "raise".
  std::string mode{};
};

struct AxesOptions {
  /// How many of the last of `a` go with the first of `b`, or a list of axes for each.
  Axes axes{};
};

struct CrossOptions {
  /// The axis of the vectors in `a`. The default is -1.
  std::optional<int> axisa{};
  /// The axis of the vectors in `b`. The default is -1.
  std::optional<int> axisb{};
  /// The axis of the vectors in the result. The default is -1.
  std::optional<int> axisc{};
  /// Sets all three of those.
  std::optional<int> axis{};
};

struct TraceOptions {
  /// How far above the main diagonal. The default is 0.
  Size offset{};
  /// The axis of the rows. The default is 0.
  std::optional<int> axis1{};
  /// The axis of the columns. The default is 1.
  std::optional<int> axis2{};
};

struct EighOptions {
  /// Which triangle is read: the lower, by default, or the upper. The choices are "L" or "U".
  std::string UPLO{};
  /// Another name for `UPLO`. The choices are "L" or "U".
  std::string uplo{};
};

struct EigvalshOptions {
  /// Which triangle is read: the lower, by default, or the upper. The choices are "L" or "U".
  std::string UPLO{};
  /// Another name for `UPLO`. The choices are "L" or "U".
  std::string uplo{};
};

struct SvdOptions {
  /// Makes `u` and `vh` square. The default is false.
  std::optional<bool> fullMatrices{};
};

struct LstsqOptions {
  /// Singular values up to this fraction of the largest count as zero. By default, those that rounding could
  /// have made.
  Size rcond{};
};

struct PinvOptions {
  /// Singular values up to this fraction of the largest count as zero. By default, those that rounding could
  /// have made.
  Size rcond{};
  /// Another name for `rcond`.
  Size rtol{};
};

struct SolveTriangularOptions {
  /// Reads the lower triangle, and not the upper. The default is false.
  std::optional<bool> lower{};
  /// Solves with the matrix (`'N'` or 0), its transpose (`'T'` or 1), or its conjugate transpose (`'C'` or
  /// 2). The choices are "N", "T" or "C". The default is "N".
  std::string trans{};
  /// Takes the diagonal for ones. The default is false.
  std::optional<bool> unitDiagonal{};
};

struct LuSolveOptions {
  /// Solves with the matrix (`'N'` or 0), its transpose (`'T'` or 1), or its conjugate transpose (`'C'` or
  /// 2). The choices are "N", "T" or "C". The default is "N".
  std::string trans{};
};

struct PermutationOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// Whether each line gets an order of its own. The default is false.
  std::optional<bool> independent{};
};

struct ChoiceOptions {
  /// Whether an entry may be drawn again. The default is true.
  std::optional<bool> replace{};
  /// A weight for each entry; by default, all are equal.
  Tensor p{};
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
};

struct MultivariateNormalOptions {
  /// The type of the result; by default, that of the parameters.
  std::optional<DType> dtype{};
  /// How `cov` is factored. If it is singular, `'cholesky'` gives NaN. The choices are "cholesky", "eigh" or
  /// "svd". The default is "cholesky".
  std::string method{};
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
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman", "rect", "boxcar",
  /// "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hann".
  Window window{};
  /// Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct IstftOptions {
  /// The length of a frame.
  Size nFft{};
  /// The step between frames; by default `nFft / 4`.
  Size hop{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman", "rect", "boxcar",
  /// "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hann".
  Window window{};
  /// Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
  /// How many samples to give; by default, all that the frames cover.
  Size length{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct ConvolveOptions {
  /// How much of the convolution to give, as in SciPy. The choices are "full", "same" or "valid". The default
  /// is "full".
  std::string mode{};
  /// The axes to convolve along; by default all.
  Axes axes{};
};

}  // namespace gyre
