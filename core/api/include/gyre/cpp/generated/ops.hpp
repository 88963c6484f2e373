// Written by ./dev generate from the table of ops in core/ops. Do not edit.
// clang-format off
#pragma once

#include "gyre/cpp/generated/options.hpp"
#include "gyre/cpp/settings.hpp"

namespace gyre {

// Creation ops

/// A tensor of zeros. `dtype` defaults to DType::float64.
inline Tensor zeros(const Shape& shape, const DTypeOptions& options = {}) {
  return detail::applyOp("zeros", {}, {
      {"shape", shape},
      {"dtype", options.dtype},
  });
}

/// A tensor of ones. `dtype` defaults to DType::float64.
inline Tensor ones(const Shape& shape, const DTypeOptions& options = {}) {
  return detail::applyOp("ones", {}, {
      {"shape", shape},
      {"dtype", options.dtype},
  });
}

/// `value`, repeated to fill `shape`. By default it keeps its type.
inline Tensor full(const Shape& shape, const Tensor& value, const DTypeOptions& options = {}) {
  return detail::applyOp("full", {value}, {
      {"shape", shape},
      {"dtype", options.dtype},
  });
}

/// Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
/// `step` defaults to 1.
inline Tensor arange(const Size& stop, const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {}, {
      {"start", stop},
      {"dtype", options.dtype},
  });
}

/// Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
/// `step` defaults to 1.
inline Tensor arange(const Size& start, const Size& stop, const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {}, {
      {"start", start},
      {"stop", stop},
      {"dtype", options.dtype},
  });
}

/// Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
/// `step` defaults to 1.
inline Tensor arange(const Size& start, const Size& stop, const Size& step, const DTypeOptions& options = {}) {
  return detail::applyOp("arange", {}, {
      {"start", start},
      {"stop", stop},
      {"step", step},
      {"dtype", options.dtype},
  });
}

/// `n` evenly spaced numbers from `start` to `stop`. `endpoint` defaults to true.
inline Tensor linspace(const Tensor& start, const Tensor& stop, const Size& n, const LinspaceOptions& options = {}) {
  return detail::applyOp("linspace", {start, stop}, {
      {"n", n},
      {"endpoint", options.endpoint},
      {"dtype", options.dtype},
  });
}

/// A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`. `k` defaults to 0. `dtype`
/// defaults to DType::float64.
inline Tensor eye(const Size& n, const EyeOptions& options = {}) {
  return detail::applyOp("eye", {}, {
      {"n", n},
      {"k", options.k},
      {"dtype", options.dtype},
  });
}

/// A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`. `k` defaults to 0. `dtype`
/// defaults to DType::float64.
inline Tensor eye(const Size& n, const Size& m, const EyeOptions& options = {}) {
  return detail::applyOp("eye", {}, {
      {"n", n},
      {"m", m},
      {"k", options.k},
      {"dtype", options.dtype},
  });
}

/// The frequency of each bin of an `fft` of `n` samples that are `d` apart. `d` defaults to 1. `dtype`
/// defaults to DType::float64.
inline Tensor fftfreq(const Size& n, const FrequencyOptions& options = {}) {
  return detail::applyOp("fftfreq", {}, {
      {"n", n},
      {"d", options.d},
      {"dtype", options.dtype},
  });
}

/// The frequency of each bin of an `rfft` of `n` samples that are `d` apart. `d` defaults to 1. `dtype`
/// defaults to DType::float64.
inline Tensor rfftfreq(const Size& n, const FrequencyOptions& options = {}) {
  return detail::applyOp("rfftfreq", {}, {
      {"n", n},
      {"d", options.d},
      {"dtype", options.dtype},
  });
}

/// A window of `n` samples. `name` is "hann", "hamming", "blackman" or "rect". `periodic` defaults to true.
/// `dtype` defaults to DType::float64.
inline Tensor window(const std::string& name, const Size& n, const WindowOptions& options = {}) {
  return detail::applyOp("window", {}, {
      {"name", name},
      {"n", n},
      {"periodic", options.periodic},
      {"dtype", options.dtype},
  });
}

// Arithmetic

/// `a + b`. Integers wrap at 32 bits.
inline Tensor add(const Tensor& a, const Tensor& b) {
  return detail::applyOp("add", {a, b});
}

/// `a - b`. Integers wrap at 32 bits.
inline Tensor sub(const Tensor& a, const Tensor& b) {
  return detail::applyOp("sub", {a, b});
}

/// `a * b`. Integers wrap at 32 bits.
inline Tensor mul(const Tensor& a, const Tensor& b) {
  return detail::applyOp("mul", {a, b});
}

/// `a / b`, as a float even for integers.
inline Tensor div(const Tensor& a, const Tensor& b) {
  return detail::applyOp("div", {a, b});
}

/// `-x`.
inline Tensor neg(const Tensor& x) {
  return detail::applyOp("neg", {x});
}

/// `x * x`. Integers wrap at 32 bits.
inline Tensor square(const Tensor& x) {
  return detail::applyOp("square", {x});
}

/// The smaller of `a` and `b`, or NaN if either is.
inline Tensor minimum(const Tensor& a, const Tensor& b) {
  return detail::applyOp("minimum", {a, b});
}

/// The larger of `a` and `b`, or NaN if either is.
inline Tensor maximum(const Tensor& a, const Tensor& b) {
  return detail::applyOp("maximum", {a, b});
}

/// `x`, held between `min` and `max`. A side that is left out is open.
inline Tensor clip(const Tensor& x, const Tensor& min = {}, const Tensor& max = {}) {
  return detail::applyOp("clip", {x}, {
      {"min", min},
      {"max", max},
  });
}

/// The magnitude, which is real. Its gradient at 0 is 0.
inline Tensor abs(const Tensor& x) {
  return detail::applyOp("abs", {x});
}

/// `a` to the power `b`, real or complex. Integers wrap at 32 bits.
inline Tensor pow(const Tensor& a, const Tensor& b) {
  return detail::applyOp("pow", {a, b});
}

/// Rounds down.
inline Tensor floor(const Tensor& x) {
  return detail::applyOp("floor", {x});
}

/// Rounds up.
inline Tensor ceil(const Tensor& x) {
  return detail::applyOp("ceil", {x});
}

/// Rounds to the nearest, and halves to even. `decimals` defaults to 0.
inline Tensor round(const Tensor& x, const RoundOptions& options = {}) {
  return detail::applyOp("round", {x}, {
      {"decimals", options.decimals},
  });
}

/// `a / b`, rounded down.
inline Tensor floorDiv(const Tensor& a, const Tensor& b) {
  return detail::applyOp("floorDiv", {a, b});
}

/// The remainder of `floorDiv`, which has the sign of `b`.
inline Tensor mod(const Tensor& a, const Tensor& b) {
  return detail::applyOp("mod", {a, b});
}

/// -1, 0 or 1.
inline Tensor sign(const Tensor& x) {
  return detail::applyOp("sign", {x});
}

// Elementwise functions

/// `re + i·im`.
inline Tensor complex(const Tensor& re, const Tensor& im) {
  return detail::applyOp("complex", {re, im});
}

/// The real part.
inline Tensor real(const Tensor& x) {
  return detail::applyOp("real", {x});
}

/// The imaginary part.
inline Tensor imag(const Tensor& x) {
  return detail::applyOp("imag", {x});
}

/// The complex conjugate.
inline Tensor conj(const Tensor& x) {
  return detail::applyOp("conj", {x});
}

/// The square root; for complex `x`, the principal one.
inline Tensor sqrt(const Tensor& x) {
  return detail::applyOp("sqrt", {x});
}

/// e to the power `x`, real or complex.
inline Tensor exp(const Tensor& x) {
  return detail::applyOp("exp", {x});
}

/// `exp(x) - 1`, accurate near 0.
inline Tensor expm1(const Tensor& x) {
  return detail::applyOp("expm1", {x});
}

/// The natural logarithm, real or complex.
inline Tensor log(const Tensor& x) {
  return detail::applyOp("log", {x});
}

/// `log(1 + x)`, accurate near 0.
inline Tensor log1p(const Tensor& x) {
  return detail::applyOp("log1p", {x});
}

/// The logarithm to base 2.
inline Tensor log2(const Tensor& x) {
  return detail::applyOp("log2", {x});
}

/// The logarithm to base 10.
inline Tensor log10(const Tensor& x) {
  return detail::applyOp("log10", {x});
}

/// The sine.
inline Tensor sin(const Tensor& x) {
  return detail::applyOp("sin", {x});
}

/// The cosine.
inline Tensor cos(const Tensor& x) {
  return detail::applyOp("cos", {x});
}

/// The tangent.
inline Tensor tan(const Tensor& x) {
  return detail::applyOp("tan", {x});
}

/// The inverse sine.
inline Tensor asin(const Tensor& x) {
  return detail::applyOp("asin", {x});
}

/// The inverse cosine.
inline Tensor acos(const Tensor& x) {
  return detail::applyOp("acos", {x});
}

/// The inverse tangent.
inline Tensor atan(const Tensor& x) {
  return detail::applyOp("atan", {x});
}

/// The hyperbolic sine.
inline Tensor sinh(const Tensor& x) {
  return detail::applyOp("sinh", {x});
}

/// The hyperbolic cosine.
inline Tensor cosh(const Tensor& x) {
  return detail::applyOp("cosh", {x});
}

/// The hyperbolic tangent.
inline Tensor tanh(const Tensor& x) {
  return detail::applyOp("tanh", {x});
}

/// `1 / (1 + exp(-x))`.
inline Tensor sigmoid(const Tensor& x) {
  return detail::applyOp("sigmoid", {x});
}

/// The angle of the point (`x`, `y`), from -π to π.
inline Tensor atan2(const Tensor& y, const Tensor& x) {
  return detail::applyOp("atan2", {y, x});
}

/// The phase, from -π to π. Its gradient at 0 is 0.
inline Tensor angle(const Tensor& x) {
  return detail::applyOp("angle", {x});
}

/// e to the power `i·x`, for real `x`.
inline Tensor cis(const Tensor& x) {
  return detail::applyOp("cis", {x});
}

// Logic

/// `a == b`.
inline Tensor equal(const Tensor& a, const Tensor& b) {
  return detail::applyOp("equal", {a, b});
}

/// `a != b`.
inline Tensor notEqual(const Tensor& a, const Tensor& b) {
  return detail::applyOp("notEqual", {a, b});
}

/// `a < b`.
inline Tensor less(const Tensor& a, const Tensor& b) {
  return detail::applyOp("less", {a, b});
}

/// `a <= b`.
inline Tensor lessEqual(const Tensor& a, const Tensor& b) {
  return detail::applyOp("lessEqual", {a, b});
}

/// `a > b`.
inline Tensor greater(const Tensor& a, const Tensor& b) {
  return detail::applyOp("greater", {a, b});
}

/// `a >= b`.
inline Tensor greaterEqual(const Tensor& a, const Tensor& b) {
  return detail::applyOp("greaterEqual", {a, b});
}

/// Whether both are true.
inline Tensor logicalAnd(const Tensor& a, const Tensor& b) {
  return detail::applyOp("logicalAnd", {a, b});
}

/// Whether either is true.
inline Tensor logicalOr(const Tensor& a, const Tensor& b) {
  return detail::applyOp("logicalOr", {a, b});
}

/// Whether `x` is false.
inline Tensor logicalNot(const Tensor& x) {
  return detail::applyOp("logicalNot", {x});
}

/// Whether `x` is NaN.
inline Tensor isNaN(const Tensor& x) {
  return detail::applyOp("isNaN", {x});
}

/// Whether `x` is neither infinite nor NaN.
inline Tensor isFinite(const Tensor& x) {
  return detail::applyOp("isFinite", {x});
}

/// `a` where `pred` is true, and `b` elsewhere. Both are computed; `cond` computes only one.
inline Tensor where(const Tensor& pred, const Tensor& a, const Tensor& b) {
  return detail::applyOp("where", {pred, a, b});
}

// Reductions

/// The arithmetic mean, without overflow. `keepdims` defaults to false.
inline Tensor mean(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("mean", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The 2-norm: the root of the sum of squared magnitudes, without overflow or underflow. `keepdims` defaults
/// to false.
inline Tensor norm(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("norm", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// `log(sum(exp(x)))`, without overflow. `keepdims` defaults to false.
inline Tensor logsumexp(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("logsumexp", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The index of the first smallest element; with no `axis`, in the flattened tensor. `keepdims` defaults to
/// false.
inline Tensor argmin(const Tensor& x, const ArgReduceOptions& options = {}) {
  return detail::applyOp("argmin", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The index of the first largest element; with no `axis`, in the flattened tensor. `keepdims` defaults to
/// false.
inline Tensor argmax(const Tensor& x, const ArgReduceOptions& options = {}) {
  return detail::applyOp("argmax", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The middle element, or the mean of the middle two. `keepdims` defaults to false.
inline Tensor median(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("median", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The elements in ascending order along an axis. `axis` defaults to -1.
inline Tensor sort(const Tensor& x, const AxisOptions& options = {}) {
  return detail::applyOp("sort", {x}, {
      {"axis", options.axis},
  });
}

/// The indices that would sort `x`. Equal elements keep their order. `axis` defaults to -1.
inline Tensor argsort(const Tensor& x, const AxisOptions& options = {}) {
  return detail::applyOp("argsort", {x}, {
      {"axis", options.axis},
  });
}

/// The sum. One of `int32` that does not fit is a `value` error; one of `uint32` wraps. `keepdims` defaults
/// to false.
inline Tensor sum(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("sum", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The product. One of `int32` that does not fit is a `value` error; one of `uint32` wraps. `keepdims`
/// defaults to false.
inline Tensor prod(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("prod", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The smallest element. `keepdims` defaults to false.
inline Tensor min(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("min", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The largest element. `keepdims` defaults to false.
inline Tensor max(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("max", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// Whether any element is true. `keepdims` defaults to false.
inline Tensor any(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("any", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// Whether every element is true. `keepdims` defaults to false.
inline Tensor all(const Tensor& x, const ReduceOptions& options = {}) {
  return detail::applyOp("all", {x}, {
      {"axis", options.axis},
      {"keepdims", options.keepdims},
  });
}

/// The running sum; with no `axis`, of the flattened tensor. Integers overflow as in `sum`.
inline Tensor cumsum(const Tensor& x, const AxisOptions& options = {}) {
  return detail::applyOp("cumsum", {x}, {
      {"axis", options.axis},
  });
}

// Shapes

/// `x` as another type. Floats become integers by cutting off the fraction.
inline Tensor astype(const Tensor& x, DType dtype) {
  return detail::applyOp("astype", {x}, {
      {"dtype", std::optional(dtype)},
  });
}

/// Zeros with the shape and type of `x`.
inline Tensor zerosLike(const Tensor& x, const DTypeOptions& options = {}) {
  return detail::applyOp("zerosLike", {x}, {
      {"dtype", options.dtype},
  });
}

/// Ones with the shape and type of `x`.
inline Tensor onesLike(const Tensor& x, const DTypeOptions& options = {}) {
  return detail::applyOp("onesLike", {x}, {
      {"dtype", options.dtype},
  });
}

/// Joins tensors along an axis that they have. `axis` defaults to 0.
inline Tensor concat(const std::vector<Tensor>& xs, const AxisOptions& options = {}) {
  return detail::applyOp("concat", xs, {
      {"axis", options.axis},
  });
}

/// Joins tensors of one shape along a new axis. `axis` defaults to 0.
inline Tensor stack(const std::vector<Tensor>& xs, const AxisOptions& options = {}) {
  return detail::applyOp("stack", xs, {
      {"axis", options.axis},
  });
}

/// `x` with more elements at the ends of its axes: one width for all, a pair (before, after), or such a pair
/// for each axis. `mode` defaults to "constant".
inline Tensor pad(const Tensor& x, const Shape& widths, const PadOptions& options = {}) {
  return detail::applyOp("pad", {x}, {
      {"widths", widths},
      {"mode", options.mode},
      {"constantValues", options.constantValues},
  });
}

/// `x` moved round by `shift` places; with no `axis`, as if it were flat.
inline Tensor roll(const Tensor& x, const Tensor& shift, const RollOptions& options = {}) {
  return detail::applyOp("roll", {x}, {
      {"shift", shift},
      {"axis", options.axis},
  });
}

/// The same elements in another shape. One size may be -1, for whatever is left.
inline Tensor reshape(const Tensor& x, const Shape& shape) {
  return detail::applyOp("reshape", {x}, {
      {"shape", shape},
  });
}

/// `x` with its axes in the given order; by default, reversed.
inline Tensor transpose(const Tensor& x, const Axes& axes = {}) {
  return detail::applyOp("transpose", {x}, {
      {"axes", axes},
  });
}

/// `x`, repeated along new axes and those of size 1 to fill `shape`.
inline Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  return detail::applyOp("broadcastTo", {x}, {
      {"shape", shape},
  });
}

/// `x` with a new axis of size 1 at each `axis`.
inline Tensor expandDims(const Tensor& x, const Axes& axis) {
  return detail::applyOp("expandDims", {x}, {
      {"axis", axis},
  });
}

/// `x` without the given axes of size 1; by default, without all of them.
inline Tensor squeeze(const Tensor& x, const Axes& axis = {}) {
  return detail::applyOp("squeeze", {x}, {
      {"axis", axis},
  });
}

/// `x` in reverse along the given axes; by default, along all.
inline Tensor flip(const Tensor& x, const Axes& axis = {}) {
  return detail::applyOp("flip", {x}, {
      {"axis", axis},
  });
}

/// The size of an axis, as an `int32` scalar that ops accept as a size.
inline Tensor dim(const Tensor& x, int axis) {
  return detail::applyOp("dim", {x}, {
      {"axis", std::optional(axis)},
  });
}

// Indexing

/// The entries of an axis at run-time `indices`, whose shape takes the place of that axis. `axis` defaults to
/// 0.
inline Tensor take(const Tensor& x, const Tensor& indices, const AxisOptions& options = {}) {
  return detail::applyOp("take", {x, indices}, {
      {"axis", options.axis},
  });
}

/// `size` entries of an axis, from a run-time `start`. `axis` defaults to 0.
inline Tensor dynamicSlice(const Tensor& x, const Tensor& start, const Size& size, const AxisOptions& options = {}) {
  return detail::applyOp("dynamicSlice", {x, start}, {
      {"size", size},
      {"axis", options.axis},
  });
}

/// `x` with `value` at `index` of an axis. In a loop it costs that entry, not a copy of `x`. `axis` defaults
/// to 0.
inline Tensor update(const Tensor& x, const Tensor& index, const Tensor& value, const AxisOptions& options = {}) {
  return detail::applyOp("update", {x, index, value}, {
      {"axis", options.axis},
  });
}

/// `x` with the entries of `value` along an axis, from a run-time `start`. `axis` defaults to 0.
inline Tensor updateSlice(const Tensor& x, const Tensor& start, const Tensor& value, const AxisOptions& options = {}) {
  return detail::applyOp("updateSlice", {x, start, value}, {
      {"axis", options.axis},
  });
}

/// `x` with `values` added at `indices` of an axis. Repeated indices add up. Integers wrap at 32 bits. `axis`
/// defaults to 0.
inline Tensor scatterAdd(const Tensor& x, const Tensor& indices, const Tensor& values, const AxisOptions& options = {}) {
  return detail::applyOp("scatterAdd", {x, indices, values}, {
      {"axis", options.axis},
  });
}

/// NumPy's `x[start:stop:step]` along an axis. An end that is left out is open. `axis` defaults to 0. `step`
/// defaults to 1.
inline Tensor slice(const Tensor& x, const Size& start = {}, const Size& stop = {}, const SliceOptions& options = {}) {
  return detail::applyOp("slice", {x}, {
      {"start", start},
      {"stop", stop},
      {"axis", options.axis},
      {"step", options.step},
  });
}

// Linear algebra

/// The matrix product, as NumPy's `@`. Integers overflow as in `sum`.
inline Tensor matmul(const Tensor& a, const Tensor& b) {
  return detail::applyOp("matmul", {a, b});
}

/// The sum of products over the last axis of `a`, as NumPy's `dot`. Integers overflow as in `sum`.
inline Tensor dot(const Tensor& a, const Tensor& b) {
  return detail::applyOp("dot", {a, b});
}

/// The sum of `conj(a) * b` over all elements. Integers overflow as in `sum`.
inline Tensor vdot(const Tensor& a, const Tensor& b) {
  return detail::applyOp("vdot", {a, b});
}

/// The `x` for which `matmul(a, x)` is `b`. A singular matrix gives NaN or infinity.
inline Tensor solve(const Tensor& a, const Tensor& b) {
  return detail::applyOp("solve", {a, b});
}

/// The lower triangular factor of a positive definite matrix. An indefinite one gives NaN.
inline Tensor cholesky(const Tensor& x) {
  return detail::applyOp("cholesky", {x});
}

// Fourier transforms

/// The discrete Fourier transform along one axis. `axis` defaults to -1. `norm` defaults to "backward".
inline Tensor fft(const Tensor& x, const FftOptions& options = {}) {
  return detail::applyOp("fft", {x}, {
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// The inverse of `fft`. `axis` defaults to -1. `norm` defaults to "backward".
inline Tensor ifft(const Tensor& x, const FftOptions& options = {}) {
  return detail::applyOp("ifft", {x}, {
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// The `n / 2 + 1` bins of non-negative frequency of a real signal. `axis` defaults to -1. `norm` defaults to
/// "backward".
inline Tensor rfft(const Tensor& x, const FftOptions& options = {}) {
  return detail::applyOp("rfft", {x}, {
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// The inverse of `rfft`. Give `n` to get back a signal of odd length. `axis` defaults to -1. `norm` defaults
/// to "backward".
inline Tensor irfft(const Tensor& x, const FftOptions& options = {}) {
  return detail::applyOp("irfft", {x}, {
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// `fft` along two axes; by default the last two. `norm` defaults to "backward".
inline Tensor fft2(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("fft2", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// The inverse of `fft2`. `norm` defaults to "backward".
inline Tensor ifft2(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("ifft2", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// `fft2` of a real signal, with the last axis halved as by `rfft`. `norm` defaults to "backward".
inline Tensor rfft2(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("rfft2", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// The inverse of `rfft2`. `norm` defaults to "backward".
inline Tensor irfft2(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("irfft2", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// `fft` along several axes; by default all. `norm` defaults to "backward".
inline Tensor fftn(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("fftn", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// The inverse of `fftn`. `norm` defaults to "backward".
inline Tensor ifftn(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("ifftn", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// `fftn` of a real signal, with the last axis halved as by `rfft`. `norm` defaults to "backward".
inline Tensor rfftn(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("rfftn", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// The inverse of `rfftn`. `norm` defaults to "backward".
inline Tensor irfftn(const Tensor& x, const FftnOptions& options = {}) {
  return detail::applyOp("irfftn", {x}, {
      detail::unlessEmpty("s", options.s),
      {"axes", options.axes},
      {"norm", options.norm},
  });
}

/// Moves the bin of frequency 0 to the middle of the given axes; by default of all.
inline Tensor fftshift(const Tensor& x, const AxesOptions& options = {}) {
  return detail::applyOp("fftshift", {x}, {
      {"axes", options.axes},
  });
}

/// The inverse of `fftshift`.
inline Tensor ifftshift(const Tensor& x, const AxesOptions& options = {}) {
  return detail::applyOp("ifftshift", {x}, {
      {"axes", options.axes},
  });
}

// Signals

/// The discrete cosine transform, as SciPy's. `type` defaults to 2. `axis` defaults to -1. `norm` defaults to
/// "backward".
inline Tensor dct(const Tensor& x, const DctOptions& options = {}) {
  return detail::applyOp("dct", {x}, {
      {"type", options.type},
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// The inverse of `dct` of the same type. `type` defaults to 2. `axis` defaults to -1. `norm` defaults to
/// "backward".
inline Tensor idct(const Tensor& x, const DctOptions& options = {}) {
  return detail::applyOp("idct", {x}, {
      {"type", options.type},
      {"n", options.n},
      {"axis", options.axis},
      {"norm", options.norm},
  });
}

/// Cuts the last axis into frames that begin `hop` apart: `[..., frames, size]`.
inline Tensor frame(const Tensor& x, const FrameOptions& options) {
  return detail::applyOp("frame", {x}, {
      {"size", options.size},
      {"hop", options.hop},
  });
}

/// Adds up frames that begin `hop` apart: `[..., frames, size]` to `[..., samples]`.
inline Tensor overlapAdd(const Tensor& frames, const OverlapAddOptions& options) {
  return detail::applyOp("overlapAdd", {frames}, {
      {"hop", options.hop},
  });
}

/// The short-time spectrum, unscaled: `[..., samples]` to `[..., frames, bins]`. `window` defaults to "hann".
/// `center` defaults to true.
inline Tensor stft(const Tensor& x, const StftOptions& options) {
  return detail::applyOp("stft", {x}, {
      {"nFft", options.nFft},
      {"hop", options.hop},
      {"window", options.window},
      {"center", options.center},
  });
}

/// The inverse of `stft`, `length` samples long. It divides by the summed squared window. `window` defaults
/// to "hann". `center` defaults to true.
inline Tensor istft(const Tensor& spectrum, const IstftOptions& options = {}) {
  return detail::applyOp("istft", {spectrum}, {
      {"nFft", options.nFft},
      {"hop", options.hop},
      {"window", options.window},
      {"center", options.center},
      {"length", options.length},
  });
}

/// The convolution of `a` and `b` by FFT, as SciPy's `fftconvolve`. `mode` defaults to "full".
inline Tensor fftconvolve(const Tensor& a, const Tensor& b, const ConvolveOptions& options = {}) {
  return detail::applyOp("fftconvolve", {a, b}, {
      {"mode", options.mode},
      {"axes", options.axes},
  });
}

namespace random {

// Random numbers

/// A key from a whole number.
inline Tensor key(const Tensor& seed) {
  return detail::applyOp("random.key", {seed});
}

/// A tensor of `n` independent keys, one to a row. `n` defaults to 2.
inline Tensor split(const Tensor& key, const Size& n = {}) {
  return detail::applyOp("random.split", {key}, {
      {"n", n},
  });
}

/// A new key from a key and a whole number, such as the index of a trip.
inline Tensor foldIn(const Tensor& key, const Tensor& i) {
  return detail::applyOp("random.foldIn", {key, i});
}

/// Uniform numbers from 0 up to but not including 1. `dtype` defaults to DType::float64.
inline Tensor uniform(const Tensor& key, const Shape& shape = {}, const DTypeOptions& options = {}) {
  return detail::applyOp("random.uniform", {key}, {
      detail::unlessEmpty("shape", shape),
      {"dtype", options.dtype},
  });
}

/// Normal numbers with mean 0 and variance 1. `dtype` defaults to DType::float64.
inline Tensor normal(const Tensor& key, const Shape& shape = {}, const DTypeOptions& options = {}) {
  return detail::applyOp("random.normal", {key}, {
      detail::unlessEmpty("shape", shape),
      {"dtype", options.dtype},
  });
}

/// Uniform `int32` numbers from `low` up to but not including `high`.
inline Tensor randint(const Tensor& key, const Shape& shape, const Tensor& low, const Tensor& high) {
  return detail::applyOp("random.randint", {key, low, high}, {
      {"shape", shape},
  });
}

}  // namespace random

}  // namespace gyre
