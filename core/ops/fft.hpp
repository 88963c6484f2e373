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
/// The signed int32 number of each bin of a spectrum of `length` samples, or of its first half.
Term binNumbers(Emitter& emitter, Size length, bool half);
/// For each bin of a half spectrum: 1 at DC and Nyquist, and `paired` for the others, which stand for a pair.
Term pairedBinWeights(Size length, Term paired);
/// Whether a node is a transform whose `scale` is not 1.
bool isScaledTransform(const Node& node);

/// A transform over distinct axes, after cropping or padding to suit the signal's `lengths` along them.
Term fourier(fft::Kind kind, Term x, const std::vector<int>& axes, const Shape& lengths,
             FftNorm norm = FftNorm::backward);

}  // namespace gyre::core
