#include "fft/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

namespace gyre::core::fft {

Roots::Roots(uint64_t count) : count_(count), fineBits_(static_cast<int>(std::bit_width(count)) / 2) {
  const auto angleOf = [count](uint64_t units) {
    return std::numbers::pi / 4 * (static_cast<double>(units) / static_cast<double>(count));
  };
  coarse_.resize(static_cast<size_t>(count >> fineBits_) + 1);
  for (size_t i = 0; i < coarse_.size(); ++i) {
    const double angle = angleOf(uint64_t{i} << fineBits_);
    coarse_[i] = {std::cos(angle), std::sin(angle)};
  }
  fine_.resize(size_t{1} << fineBits_);
  for (size_t i = 0; i < fine_.size(); ++i) {
    const double halfSine = std::sin(angleOf(i) / 2);
    fine_[i] = {-2 * halfSine * halfSine, std::sin(angleOf(i))};
  }
}

std::complex<double> Roots::operator()(uint64_t power) const {
  uint64_t units = 8 * power;
  const bool pastHalf = units > 4 * count_;
  if (pastHalf) units = 8 * count_ - units;
  const bool pastQuarter = units > 2 * count_;
  if (pastQuarter) units = 4 * count_ - units;
  const bool pastEighth = units > count_;
  if (pastEighth) units = 2 * count_ - units;

  // Adding a small correction, where one might multiply two roots, hides the correction's own rounding.
  const std::complex<double> coarse = coarse_[static_cast<size_t>(units >> fineBits_)];
  const std::complex<double> fine = fine_[static_cast<size_t>(units) & (fine_.size() - 1)];
  double cosine = coarse.real() + (coarse.real() * fine.real() - coarse.imag() * fine.imag());
  double sine = coarse.imag() + (coarse.real() * fine.imag() + coarse.imag() * fine.real());
  if (pastEighth) std::swap(cosine, sine);
  return {pastQuarter ? -cosine : cosine, pastHalf ? sine : -sine};
}

}  // namespace gyre::core::fft
