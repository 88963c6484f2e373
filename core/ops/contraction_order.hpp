// In which order to multiply the factors of a sum of products, two at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace gyre::core {

/// A label names an index that axes share. There are enough for the letters and the axes of `...`.
inline constexpr int kLabelCount = 64;
/// A bit for each label.
using LabelSet = uint64_t;
using LabelSizes = std::array<double, kLabelCount>;

/// The factor at `other` is multiplied into the one at `place`, which is earlier, and is then gone.
struct Pairing {
  size_t place, other;
};

/// Pairings that leave one factor, the first. They cost the least there is for up to ten factors; any more
/// are first reduced to ten greedily. A label is summed over as soon as no other factor has it, nor the
/// `result`.
std::vector<Pairing> contractionOrder(const std::vector<LabelSet>& factors, LabelSet result,
                                      const LabelSizes& sizes);

}  // namespace gyre::core
