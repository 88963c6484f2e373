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

struct UpfirdnOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// How the signal goes on past its ends. The choices are "constant", "edge", "symmetric", "reflect", "wrap"
  /// or "line". The default is "constant".
  std::string mode{};
  /// The constant past the ends; by default 0.
  Tensor cval{};
};

struct ResamplePolyOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// The low-pass filter's window, by default `['kaiser', 5]`, or all of its taps. The choices are "hann",
  /// "hamming", "blackman", "rect", "boxcar", "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian".
  Window window{};
  /// How the signal goes on past its ends. The choices are "constant", "edge", "symmetric", "reflect",
  /// "wrap", "line", "mean", "median", "minimum" or "maximum". The default is "constant".
  std::string padtype{};
  /// The constant past the ends; by default 0.
  Tensor cval{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct ResampleOptions {
  /// The axis to work along. Negative ones count from the end. The default is 0.
  std::optional<int> axis{};
  /// A window over the spectrum, by name or with a gain for each bin. The choices are "hann", "hamming",
  /// "blackman", "rect", "boxcar", "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian".
  Window window{};
  /// Whether `x` is the signal or its `fft`. The choices are "time" or "freq". The default is "time".
  std::string domain{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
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
  /// The step between frames; by default a quarter of the window.
  Size hop{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman", "rect", "boxcar",
  /// "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hann".
  Window window{};
  /// Whether the signal is padded, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
  /// The length of the window, in the middle of a frame; by default `nFft`.
  Size winLength{};
  /// Whether the signal is real, and the negative frequencies are left out. The default is true.
  std::optional<bool> onesided{};
  /// What `center` pads with, as in `pad`. The choices are "constant", "edge", "reflect", "symmetric" or
  /// "wrap". The default is "reflect".
  std::string padMode{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct IstftOptions {
  /// The length of a frame.
  Size nFft{};
  /// The step between frames; by default a quarter of the window.
  Size hop{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman", "rect", "boxcar",
  /// "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hann".
  Window window{};
  /// Whether the signal is padded, by `nFft / 2` at each end. The default is true.
  std::optional<bool> center{};
  /// How many samples to give; by default, all that the frames cover.
  Size length{};
  /// The length of the window, in the middle of a frame; by default `nFft`.
  Size winLength{};
  /// Whether the signal is real, and the negative frequencies are left out. The default is true.
  std::optional<bool> onesided{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct DetrendOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// What to take away. The choices are "constant" or "linear". The default is "linear".
  std::string type{};
};

struct UnwrapOptions {
  /// Steps smaller than this are left as they are.
  Tensor discont{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// The length of one turn. The default is 6.283185307179586.
  Tensor period{};
};

struct HilbertOptions {
  /// SciPy's name for `n`.
  Size N{};
  /// The length of the transform: the input is cropped or padded with zeros to fit.
  Size n{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
};

struct WelchOptions {
  /// The sample rate. The default is 1.
  Tensor fs{};
  /// A periodic window by name, or a vector. The choices are "hann", "hamming", "blackman", "rect", "boxcar",
  /// "bartlett", "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hann".
  Window window{};
  /// The length of a segment; by default 256, or the signal's if that is less.
  Size nperseg{};
  /// How many samples neighbours share; by default half.
  Size noverlap{};
  /// The length that a segment is padded to.
  Size nfft{};
  /// What to take away from each segment; `false` for nothing. The choices are "constant" or "linear". The
  /// default is "constant".
  TextOr<std::optional<bool>> detrend{};
  /// Whether a real signal's negative frequencies are folded in. The default is true.
  std::optional<bool> returnOnesided{};
  /// Power for each unit of frequency, or the power of each tone. The choices are "density" or "spectrum".
  /// The default is "density".
  std::string scaling{};
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// How the segments are combined. The choices are "mean" or "median". The default is "mean".
  std::string average{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct PowerToDbOptions {
  /// The power of 0 dB. The default is 1.
  Tensor ref{};
  /// Smaller powers count as this. The default is 1e-10.
  Tensor amin{};
  /// Nothing is more than this below the peak. The choices are  or "none". The default is 80.
  TextOr<Tensor> topDb{};
};

struct LfilterOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// The first state, shaped as `x` with the filter's order along `axis`. The last is then given too.
  Tensor zi{};
};

struct SosfiltOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// Each section's first state, shaped as `x` with 2 along `axis`. The last is then given too.
  Tensor zi{};
};

struct FiltfiltOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// How the signal is continued past its ends. The choices are "odd", "even", "constant" or "none". The
  /// default is "odd".
  std::string padtype{};
  /// How far it is continued; by default, three times one more than the filter's order.
  Size padlen{};
};

struct SosfiltfiltOptions {
  /// The axis to work along. Negative ones count from the end. The default is -1.
  std::optional<int> axis{};
  /// How the signal is continued past its ends. The choices are "odd", "even", "constant" or "none". The
  /// default is "odd".
  std::string padtype{};
  /// How far it is continued; by default, three times one more than the filter's order.
  Size padlen{};
};

struct FreqzOptions {
  /// A count of evenly spaced frequencies from 0, or the frequencies. The default is 512.
  Tensor worN{};
  /// Whether a count of frequencies spans `fs`, and not half of it. The default is false.
  std::optional<bool> whole{};
  /// The sampling rate, in the unit of the frequencies; by default, 2π.
  Tensor fs{};
};

struct SosfreqzOptions {
  /// A count of evenly spaced frequencies from 0, or the frequencies. The default is 512.
  Tensor worN{};
  /// Whether a count of frequencies spans `fs`, and not half of it. The default is false.
  std::optional<bool> whole{};
  /// The sampling rate, in the unit of the frequencies; by default, 2π.
  Tensor fs{};
};

struct ButterOptions {
  /// What the filter passes or stops. A band has two cutoffs. The choices are "lowpass", "low", "lp", "l",
  /// "highpass", "high", "hp", "h", "bandpass", "band", "pass", "bp", "bandstop", "stop", "bands" or "bs".
  /// The default is "lowpass".
  std::string btype{};
  /// Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The choices are
  /// "ba", "sos" or "zpk". The default is "ba".
  std::string output{};
  /// The sampling rate, in the unit of the frequencies. The default is 2.
  Tensor fs{};
};

struct Cheby1Options {
  /// What the filter passes or stops. A band has two cutoffs. The choices are "lowpass", "low", "lp", "l",
  /// "highpass", "high", "hp", "h", "bandpass", "band", "pass", "bp", "bandstop", "stop", "bands" or "bs".
  /// The default is "lowpass".
  std::string btype{};
  /// Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The choices are
  /// "ba", "sos" or "zpk". The default is "ba".
  std::string output{};
  /// The sampling rate, in the unit of the frequencies. The default is 2.
  Tensor fs{};
};

struct IirnotchOptions {
  /// The sampling rate, in the unit of the frequencies. The default is 2.
  Tensor fs{};
};

struct BiquadOptions {
  /// The cutoff, the centre or the middle of the shelf's slope.
  Tensor frequency{};
  /// The quality factor, never in decibels; by default, 1 / √2.
  Tensor q{};
  /// The gain of a peak or a shelf, in decibels. The default is 0.
  Tensor gainDb{};
  /// The sampling rate, in the unit of the frequencies. The default is 2.
  Tensor fs{};
};

struct FirwinOptions {
  /// The width of a transition, which chooses a Kaiser window.
  Tensor width{};
  /// A symmetric window. The choices are "hann", "hamming", "blackman", "rect", "boxcar", "bartlett",
  /// "blackmanharris", "kaiser", "tukey" or "gaussian". The default is "hamming".
  std::string window{};
  /// Whether the gain at frequency 0 is 1, or the kind of filter. The choices are "lowpass", "highpass",
  /// "bandpass" or "bandstop". The default is true.
  TextOr<std::optional<bool>> passZero{};
  /// Whether the first passband has a gain of exactly 1. The default is true.
  std::optional<bool> scale{};
  /// The sampling rate, in the unit of the frequencies. The default is 2.
  Tensor fs{};
  /// The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".
  Tensor windowNumber{};
};

struct MelFilterbankOptions {
  /// The sample rate, in hertz.
  Tensor rate{};
  /// The length of a frame.
  Size nFft{};
  /// How many filters there are. The default is 128.
  Size nMels{};
  /// Where the first filter begins. The default is 0.
  Tensor fMin{};
  /// Where the last ends; by default at `rate / 2`.
  Tensor fMax{};
  /// Whether the scale is HTK's, and not Slaney's. The default is false.
  std::optional<bool> htk{};
  /// Whether each filter has an area of 1, or a peak of 1. The choices are "slaney" or "none". The default is
  /// "slaney".
  std::string norm{};
  /// The type of the result; by default that of what it meets.
  std::optional<DType> dtype{};
};

struct ConvolveOptions {
  /// How much of the convolution to give, as in SciPy. The choices are "full", "same" or "valid". The default
  /// is "full".
  std::string mode{};
  /// The axes to convolve along; by default all.
  Axes axes{};
};

struct CorrelateOptions {
  /// How much of the convolution to give, as in SciPy. The choices are "full", "same" or "valid". The default
  /// is "full".
  std::string mode{};
  /// By sums of products or by FFT; `'auto'` takes the cheaper. The choices are "auto", "direct" or "fft".
  /// The default is "auto".
  std::string method{};
};

struct ConvOptions {
  /// The step between outputs, for all axes or for each. The default is 1.
  Shape stride{};
  /// How many zeros go at both ends, for all axes or for each. The choices are "valid" or "same". The default
  /// is 0.
  TextOr<Shape> padding{};
  /// The step between weights, for all axes or for each. The default is 1.
  Shape dilation{};
  /// How many separate sets the channels form. The default is 1.
  Size groups{};
  /// A number to add to each channel of the output.
  Tensor bias{};
};

struct GaussianFilterOptions {
  /// Which derivative to take, along all axes or each. The default is 0.
  Axes order{};
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "reflect".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
  /// How many deviations the Gaussian reaches. The default is 4.
  Size truncate{};
  /// How many entries it reaches instead. A `sigma` that is known only at run time needs this.
  Shape radius{};
  /// The axes to filter along; by default all.
  Axes axes{};
};

struct UniformFilterOptions {
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "reflect".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
  /// How far the window is moved back, for all axes or for each; by default 0.
  Axes origin{};
  /// The axes to filter along; by default all.
  Axes axes{};
};

struct MedianFilterOptions {
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "reflect".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
  /// How far the window is moved back, for all axes or for each; by default 0.
  Axes origin{};
  /// The axes to filter along; by default all.
  Axes axes{};
};

struct MinimumFilterOptions {
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "reflect".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
  /// How far the window is moved back, for all axes or for each; by default 0.
  Axes origin{};
  /// The axes to filter along; by default all.
  Axes axes{};
};

struct MaximumFilterOptions {
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "reflect".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
  /// How far the window is moved back, for all axes or for each; by default 0.
  Axes origin{};
  /// The axes to filter along; by default all.
  Axes axes{};
};

struct MapCoordinatesOptions {
  /// 0 takes the nearest entry, and 1 is linear along each axis. The default is 1.
  std::optional<int> order{};
  /// How the tensor goes on past its edges, as in `scipy.ndimage`. The choices are "constant", "nearest",
  /// "reflect", "mirror", "wrap", "grid-constant", "grid-mirror" or "grid-wrap". The default is "constant".
  std::string mode{};
  /// What lies past the edges in the constant modes. The default is 0.
  Tensor cval{};
};

struct ResizeOptions {
  /// How to interpolate. Only `nearest` keeps integers and bools. The choices are "nearest", "linear",
  /// "bilinear", "trilinear", "triangle", "cubic", "bicubic" or "tricubic". The default is "linear".
  std::string method{};
  /// Where an axis shrinks, takes the mean of all that lies under each new entry. The default is true.
  std::optional<bool> antialias{};
};

}  // namespace gyre
