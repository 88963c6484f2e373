// The ops, named and behaving as in JavaScript. `compile` records them; outside it, they run at once.
#pragma once

#include "gyre/cpp/settings.hpp"

namespace gyre {

#define GYRE_UNARY_OP(name) \
  inline Tensor name(const Tensor& x) { return detail::applyOp(#name, {x}); }
#define GYRE_BINARY_OP(name) \
  inline Tensor name(const Tensor& a, const Tensor& b) { return detail::applyOp(#name, {a, b}); }
#define GYRE_REDUCTION(name, Options)                                                             \
  inline Tensor name(const Tensor& x, const Options& options = {}) {                              \
    return detail::applyOp(#name, {x}, {{"axis", options.axis}, {"keepdims", options.keepdims}}); \
  }
#define GYRE_AXIS_OP(name)                                               \
  inline Tensor name(const Tensor& x, const AxisOptions& options = {}) { \
    return detail::applyOp(#name, {x}, {{"axis", options.axis}});        \
  }
#define GYRE_FFT(name)                                                                                      \
  inline Tensor name(const Tensor& x, const FftOptions& options = {}) {                                     \
    return detail::applyOp(#name, {x}, {{"n", options.n}, {"axis", options.axis}, {"norm", options.norm}}); \
  }                                                                                                         \
  inline Tensor name##2(const Tensor& x, const FftnOptions& options = {}) {                                 \
    return detail::applyFftn(#name "2", x, options);                                                        \
  }                                                                                                         \
  inline Tensor name##n(const Tensor& x, const FftnOptions& options = {}) {                                 \
    return detail::applyFftn(#name "n", x, options);                                                        \
  }

namespace detail {

inline Tensor applyFftn(const char* op, const Tensor& x, const FftnOptions& options) {
  const Setting sizes = options.s.sizes.empty() ? Setting("s", Tensor()) : Setting("s", options.s);
  return applyOp(op, {x}, {sizes, {"axes", options.axes}, {"norm", options.norm}});
}

}  // namespace detail

// Creation

inline Tensor zeros(const Shape& shape, const DTypeOptions& options = {}) {
  return detail::applyOp("zeros", {}, {{"shape", shape}, {"dtype", options.dtype}});
}
inline Tensor ones(const Shape& shape, const DTypeOptions& options = {}) {
  return detail::applyOp("ones", {}, {{"shape", shape}, {"dtype", options.dtype}});
}
inline Tensor full(const Shape& shape, const Tensor& value, const DTypeOptions& options = {}) {
  return detail::applyOp("full", {value}, {{"shape", shape}, {"dtype", options.dtype}});
}
inline Tensor zerosLike(const Tensor& x, const DTypeOptions& options = {}) {
  return detail::applyOp("zerosLike", {x}, {{"dtype", options.dtype}});
}
inline Tensor onesLike(const Tensor& x, const DTypeOptions& options = {}) {
  return detail::applyOp("onesLike", {x}, {{"dtype", options.dtype}});
}
inline Tensor arange(const Size& stop, const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {}, {{"start", stop}, {"dtype", options.dtype}});
}
inline Tensor arange(const Size& start, const Size& stop, const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {}, {{"start", start}, {"stop", stop}, {"dtype", options.dtype}});
}
inline Tensor arange(const Size& start, const Size& stop, const Size& step,
                     const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {},
                         {{"start", start}, {"stop", stop}, {"step", step}, {"dtype", options.dtype}});
}
inline Tensor linspace(const Tensor& start, const Tensor& stop, const Size& n,
                       const LinspaceOptions& options = {}) {
  return detail::applyOp("linspace", {start, stop},
                         {{"n", n}, {"endpoint", options.endpoint}, {"dtype", options.dtype}});
}
inline Tensor eye(const Size& n, const EyeOptions& options = {}) {
  return detail::applyOp("eye", {}, {{"n", n}, {"k", options.k}, {"dtype", options.dtype}});
}
inline Tensor eye(const Size& n, const Size& m, const EyeOptions& options = {}) {
  return detail::applyOp("eye", {}, {{"n", n}, {"m", m}, {"k", options.k}, {"dtype", options.dtype}});
}

// Arithmetic

GYRE_BINARY_OP(add)
GYRE_BINARY_OP(sub)
GYRE_BINARY_OP(mul)
GYRE_BINARY_OP(div)
GYRE_BINARY_OP(pow)
GYRE_BINARY_OP(mod)
GYRE_BINARY_OP(floorDiv)
GYRE_BINARY_OP(minimum)
GYRE_BINARY_OP(maximum)
GYRE_UNARY_OP(neg)
GYRE_UNARY_OP(square)
GYRE_UNARY_OP(sqrt)
GYRE_UNARY_OP(abs)
GYRE_UNARY_OP(sign)
GYRE_UNARY_OP(floor)
GYRE_UNARY_OP(ceil)
inline Tensor round(const Tensor& x, const RoundOptions& options = {}) {
  return detail::applyOp("round", {x}, {{"decimals", options.decimals}});
}
/// `{}` leaves a side open.
inline Tensor clip(const Tensor& x, const Tensor& min, const Tensor& max = {}) {
  return detail::applyOp("clip", {x}, {{"min", min}, {"max", max}});
}

// Functions

GYRE_UNARY_OP(exp)
GYRE_UNARY_OP(expm1)
GYRE_UNARY_OP(log)
GYRE_UNARY_OP(log1p)
GYRE_UNARY_OP(log2)
GYRE_UNARY_OP(log10)
GYRE_UNARY_OP(sin)
GYRE_UNARY_OP(cos)
GYRE_UNARY_OP(tan)
GYRE_UNARY_OP(asin)
GYRE_UNARY_OP(acos)
GYRE_UNARY_OP(atan)
GYRE_UNARY_OP(sinh)
GYRE_UNARY_OP(cosh)
GYRE_UNARY_OP(tanh)
GYRE_UNARY_OP(sigmoid)
inline Tensor atan2(const Tensor& y, const Tensor& x) { return detail::applyOp("atan2", {y, x}); }

// Complex numbers

inline Tensor complex(const Tensor& re, const Tensor& im) { return detail::applyOp("complex", {re, im}); }
GYRE_UNARY_OP(real)
GYRE_UNARY_OP(imag)
GYRE_UNARY_OP(conj)
GYRE_UNARY_OP(angle)
GYRE_UNARY_OP(cis)

// Logic

GYRE_BINARY_OP(equal)
GYRE_BINARY_OP(notEqual)
GYRE_BINARY_OP(less)
GYRE_BINARY_OP(lessEqual)
GYRE_BINARY_OP(greater)
GYRE_BINARY_OP(greaterEqual)
GYRE_BINARY_OP(logicalAnd)
GYRE_BINARY_OP(logicalOr)
GYRE_UNARY_OP(logicalNot)
GYRE_UNARY_OP(isNaN)
GYRE_UNARY_OP(isFinite)
inline Tensor where(const Tensor& pred, const Tensor& a, const Tensor& b) {
  return detail::applyOp("where", {pred, a, b});
}

// Reductions and order

GYRE_REDUCTION(sum, ReduceOptions)
GYRE_REDUCTION(prod, ReduceOptions)
GYRE_REDUCTION(mean, ReduceOptions)
GYRE_REDUCTION(min, ReduceOptions)
GYRE_REDUCTION(max, ReduceOptions)
GYRE_REDUCTION(any, ReduceOptions)
GYRE_REDUCTION(all, ReduceOptions)
GYRE_REDUCTION(logsumexp, ReduceOptions)
GYRE_REDUCTION(median, ReduceOptions)
GYRE_REDUCTION(norm, ReduceOptions)
GYRE_REDUCTION(argmin, ArgReduceOptions)
GYRE_REDUCTION(argmax, ArgReduceOptions)
GYRE_AXIS_OP(cumsum)
GYRE_AXIS_OP(sort)
GYRE_AXIS_OP(argsort)

// Shape

inline Tensor reshape(const Tensor& x, const Shape& shape) {
  return detail::applyOp("reshape", {x}, {{"shape", shape}});
}
inline Tensor transpose(const Tensor& x, const Axes& axes = {}) {
  return detail::applyOp("transpose", {x}, {{"axes", axes}});
}
inline Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  return detail::applyOp("broadcastTo", {x}, {{"shape", shape}});
}
inline Tensor expandDims(const Tensor& x, const Axes& axis) {
  return detail::applyOp("expandDims", {x}, {{"axis", axis}});
}
inline Tensor squeeze(const Tensor& x, const Axes& axis = {}) {
  return detail::applyOp("squeeze", {x}, {{"axis", axis}});
}
inline Tensor flip(const Tensor& x, const Axes& axis = {}) {
  return detail::applyOp("flip", {x}, {{"axis", axis}});
}
inline Tensor concat(const std::vector<Tensor>& xs, const AxisOptions& options = {}) {
  return detail::applyOp("concat", xs, {{"axis", options.axis}});
}
inline Tensor stack(const std::vector<Tensor>& xs, const AxisOptions& options = {}) {
  return detail::applyOp("stack", xs, {{"axis", options.axis}});
}
/// One width for all ends, or `{before, after}` for all axes.
inline Tensor pad(const Tensor& x, const Shape& widths, const PadOptions& options = {}) {
  return detail::applyOp(
      "pad", {x}, {{"widths", widths}, {"mode", options.mode}, {"constantValues", options.constantValues}});
}
/// A `{before, after}` for each axis.
inline Tensor pad(const Tensor& x, std::initializer_list<std::pair<Size, Size>> widths,
                  const PadOptions& options = {}) {
  Shape flat;
  for (const auto& [before, after] : widths) flat.sizes.insert(flat.sizes.end(), {before, after});
  return pad(x, flat, options);
}
inline Tensor roll(const Tensor& x, const Tensor& shift, const RollOptions& options = {}) {
  return detail::applyOp("roll", {x}, {{"shift", shift}, {"axis", options.axis}});
}
inline Tensor astype(const Tensor& x, DType dtype) {
  return detail::applyOp("astype", {x}, {{"dtype", std::optional(dtype)}});
}
/// The size of an axis, as an int32 scalar that ops take as a size.
inline Tensor dim(const Tensor& x, int axis) {
  return detail::applyOp("dim", {x}, {{"axis", std::optional(axis)}});
}
/// The shape of `x`, with `dim` for the sizes that are known only at the call.
inline Shape shapeOf(const Tensor& x) {
  const gyre_type& type = detail::TensorAccess::type(x);
  Shape shape;
  for (int axis = 0; axis < type.rank; ++axis) {
    shape.sizes.push_back(type.shape[axis] == openSize ? dim(x, axis) : Size(type.shape[axis]));
  }
  return shape;
}

// Indexing

/// `{}` leaves an end open.
inline Tensor slice(const Tensor& x, const Size& start, const Size& stop = {},
                    const SliceOptions& options = {}) {
  return detail::applyOp("slice", {x},
                         {{"start", start}, {"stop", stop}, {"axis", options.axis}, {"step", options.step}});
}
inline Tensor take(const Tensor& x, const Tensor& indices, const AxisOptions& options = {}) {
  return detail::applyOp("take", {x, indices}, {{"axis", options.axis}});
}
inline Tensor dynamicSlice(const Tensor& x, const Tensor& start, const Size& size,
                           const AxisOptions& options = {}) {
  return detail::applyOp("dynamicSlice", {x, start}, {{"size", size}, {"axis", options.axis}});
}
inline Tensor update(const Tensor& x, const Tensor& index, const Tensor& value,
                     const AxisOptions& options = {}) {
  return detail::applyOp("update", {x, index, value}, {{"axis", options.axis}});
}
inline Tensor updateSlice(const Tensor& x, const Tensor& start, const Tensor& value,
                          const AxisOptions& options = {}) {
  return detail::applyOp("updateSlice", {x, start, value}, {{"axis", options.axis}});
}
inline Tensor scatterAdd(const Tensor& x, const Tensor& indices, const Tensor& values,
                         const AxisOptions& options = {}) {
  return detail::applyOp("scatterAdd", {x, indices, values}, {{"axis", options.axis}});
}
inline Tensor Tensor::operator[](const Tensor& index) const { return take(*this, index); }

// Linear algebra

GYRE_BINARY_OP(matmul)
GYRE_BINARY_OP(dot)
GYRE_BINARY_OP(vdot)
GYRE_BINARY_OP(solve)
GYRE_UNARY_OP(cholesky)

// Fourier transforms. Each line gives three: fft, fft2 and fftn, and so on

GYRE_FFT(fft)
GYRE_FFT(ifft)
GYRE_FFT(rfft)
GYRE_FFT(irfft)
inline Tensor fftfreq(const Size& n, const FrequencyOptions& options = {}) {
  return detail::applyOp("fftfreq", {}, {{"n", n}, {"d", options.d}, {"dtype", options.dtype}});
}
inline Tensor rfftfreq(const Size& n, const FrequencyOptions& options = {}) {
  return detail::applyOp("rfftfreq", {}, {{"n", n}, {"d", options.d}, {"dtype", options.dtype}});
}
inline Tensor fftshift(const Tensor& x, const AxesOptions& options = {}) {
  return detail::applyOp("fftshift", {x}, {{"axes", options.axes}});
}
inline Tensor ifftshift(const Tensor& x, const AxesOptions& options = {}) {
  return detail::applyOp("ifftshift", {x}, {{"axes", options.axes}});
}

// Signals

inline Tensor stft(const Tensor& x, const StftOptions& options) {
  return detail::applyOp(
      "stft", {x},
      {{"nFft", options.nFft}, {"hop", options.hop}, {"window", options.window}, {"center", options.center}});
}
inline Tensor istft(const Tensor& spectrum, const IstftOptions& options = {}) {
  return detail::applyOp("istft", {spectrum},
                         {{"nFft", options.nFft},
                          {"hop", options.hop},
                          {"window", options.window},
                          {"center", options.center},
                          {"length", options.length}});
}
inline Tensor window(const std::string& name, const Size& n, const WindowOptions& options = {}) {
  return detail::applyOp(
      "window", {}, {{"name", name}, {"n", n}, {"periodic", options.periodic}, {"dtype", options.dtype}});
}
inline Tensor frame(const Tensor& x, const FrameOptions& options) {
  return detail::applyOp("frame", {x}, {{"size", options.size}, {"hop", options.hop}});
}
inline Tensor overlapAdd(const Tensor& frames, const OverlapAddOptions& options) {
  return detail::applyOp("overlapAdd", {frames}, {{"hop", options.hop}});
}
inline Tensor fftconvolve(const Tensor& a, const Tensor& b, const ConvolveOptions& options = {}) {
  return detail::applyOp("fftconvolve", {a, b}, {{"mode", options.mode}, {"axes", options.axes}});
}
inline Tensor dct(const Tensor& x, const DctOptions& options = {}) {
  return detail::applyOp(
      "dct", {x}, {{"type", options.type}, {"n", options.n}, {"axis", options.axis}, {"norm", options.norm}});
}
inline Tensor idct(const Tensor& x, const DctOptions& options = {}) {
  return detail::applyOp(
      "idct", {x},
      {{"type", options.type}, {"n", options.n}, {"axis", options.axis}, {"norm", options.norm}});
}

namespace random {

inline Tensor key(const Tensor& seed) { return detail::applyOp("random.key", {seed}); }
/// A tensor of `n` keys; by default, two.
inline Tensor split(const Tensor& key, const Size& n = {}) {
  return detail::applyOp("random.split", {key}, {{"n", n}});
}
inline Tensor foldIn(const Tensor& key, const Tensor& i) {
  return detail::applyOp("random.foldIn", {key, i});
}
inline Tensor uniform(const Tensor& key, const Shape& shape = {}, const DTypeOptions& options = {}) {
  return detail::applyOp("random.uniform", {key}, {{"shape", shape}, {"dtype", options.dtype}});
}
inline Tensor normal(const Tensor& key, const Shape& shape = {}, const DTypeOptions& options = {}) {
  return detail::applyOp("random.normal", {key}, {{"shape", shape}, {"dtype", options.dtype}});
}
inline Tensor randint(const Tensor& key, const Shape& shape, const Tensor& low, const Tensor& high) {
  return detail::applyOp("random.randint", {key, low, high}, {{"shape", shape}});
}

}  // namespace random

#undef GYRE_UNARY_OP
#undef GYRE_BINARY_OP
#undef GYRE_REDUCTION
#undef GYRE_AXIS_OP
#undef GYRE_FFT

}  // namespace gyre
