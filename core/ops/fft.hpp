// What other families need of the Fourier transforms.
#pragma once

#include <array>

#include "fft/problem.hpp"
#include "ops/composite.hpp"

namespace gyre::core {

/// In the order of kNorms.
enum class FftNorm : uint8_t { backward, ortho, forward };
inline constexpr std::array kNorms{"backward", "ortho", "forward"};
inline constexpr Parameter kNormOption =
    option("norm", ParameterKind::text, "Which direction is scaled, as in NumPy.")
        .oneOf(kNorms)
        .byDefaultText("backward");
inline constexpr Parameter kTransformLengthOption =
    option("n", ParameterKind::size,
           "The length of the transform: the input is cropped or padded with zeros to fit.");

FftNorm checkNorm(const Arguments& arguments);
double normScale(FftNorm norm, bool inverse, double points);
/// A transform over distinct axes, after cropping or padding to suit the signal's `lengths` along them.
Term fourier(fft::Kind kind, Term x, const std::vector<int>& axes, const Shape& lengths,
             FftNorm norm = FftNorm::backward);

}  // namespace gyre::core
