// The ways to transform a row. `planner.hpp` chooses among them.
#pragma once

#include "fft/kernels.hpp"
#include "fft/plan.hpp"

namespace gyre::core::fft {

/// One pass of `radix` deals the row to the elements of a vector. It needs
/// `length / radix >= kernels.vectorWidth`.
template <class T>
SharedRowPlan<T> makeSubsequencePlan(const Kernels<T>& kernels, size_t length, size_t radix);

/// The row as a matrix with `height` rows. Both of its sides are at least `kernels.vectorWidth` long.
template <class T>
SharedRowPlan<T> makeFourStepPlan(const Kernels<T>& kernels, size_t length, size_t height);

/// KissFFT, for lengths with no prime factor above 5.
template <class T>
SharedRowPlan<T> makeKissPlan(size_t length);

/// Any length, as a convolution. `inner` transforms `padded >= 2 * length - 2` points.
template <class T>
SharedRowPlan<T> makeBluesteinPlan(const Kernels<T>& kernels, size_t length, size_t padded,
                                   SharedRowPlan<T> inner);

/// An odd prime length, as a convolution. `inner` transforms `length - 1` points.
template <class T>
SharedRowPlan<T> makeRaderPlan(const Kernels<T>& kernels, size_t length, SharedRowPlan<T> inner);

/// Real rows to half spectra and back. `inner` transforms `length / 2` points, or all of an odd length.
template <class T>
SharedRowPlan<T> makeRealPlan(const Kernels<T>& kernels, size_t length, SharedRowPlan<T> inner);

/// The same on the SIMD engine alone, for a length that is a multiple of `8 * kernels.vectorWidth`.
template <class T>
SharedRowPlan<T> makeRealSubsequencePlan(const Kernels<T>& kernels, size_t length);

}  // namespace gyre::core::fft
