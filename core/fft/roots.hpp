// Roots of unity, and the tables that kernels read them from.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/memory.hpp"
#include "fft/kernels.hpp"

namespace gyre::core::fft {

/// The powers of exp(-2 pi i / count), within about one unit in the last place of a double and exact on the
/// axes. Setting up takes time and memory in proportion to the square root of `count`.
class Roots {
 public:
  explicit Roots(uint64_t count);
  /// `power` is below the count.
  std::complex<double> operator()(uint64_t power) const;

 private:
  uint64_t count_;
  int fineBits_;
  /// Within the first octant, in units of 1 / count of it: large angles, and small ones less 1.
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_;
};

/// Room for `count` complex numbers.
template <class T>
Buffer complexBuffer(uint64_t count) {
  return Buffer(count * 2 * sizeof(T));
}

template <class T>
void setInterleaved(T* table, size_t index, std::complex<double> value) {
  table[2 * index] = static_cast<T>(value.real());
  table[2 * index + 1] = static_cast<T>(value.imag());
}

/// Complex numbers laid out as blocks.
template <class T>
class BlockTable {
 public:
  BlockTable(const Kernels<T>& kernels, uint64_t count)
      : kernels_(&kernels), buffer_(complexBuffer<T>(count + kernels.vectorWidth)) {}

  void set(size_t index, std::complex<double> value) {
    const size_t number = index & (kernels_->vectorWidth - 1);
    T* entry = buffer_.as<T>() + 2 * (index - number) + kernels_->elementOrder[number];
    entry[0] = static_cast<T>(value.real());
    entry[kernels_->vectorWidth] = static_cast<T>(value.imag());
  }
  const T* data() const { return buffer_.as<T>(); }
  size_t bytes() const { return buffer_.size(); }

 private:
  const Kernels<T>* kernels_;
  Buffer buffer_;
};

/// (1 - i root) / 2: what untangles the bin of a real signal that has this root.
inline std::complex<double> untanglingFactor(std::complex<double> root) {
  return {(1 + root.imag()) / 2, -root.real() / 2};
}

}  // namespace gyre::core::fft
