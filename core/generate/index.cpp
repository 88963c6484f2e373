#include "generate/index.hpp"

#include <algorithm>

namespace gyre::core::code {

int64_t Index::factorOf(Id id) const {
  for (const Summand& summand : summands) {
    if (summand.id == id) return summand.factor;
  }
  return 0;
}

int64_t Index::low(int32_t width) const {
  int64_t sum = constant + std::min<int64_t>(0, slope * (width - 1));
  for (const Summand& summand : summands)
    sum += summand.factor * (summand.factor < 0 ? summand.high : summand.low);
  return sum;
}

Index Index::operator*(int64_t factor) const {
  if (factor == 0) return {};
  Index product{constant * factor, slope * factor, summands};
  for (Summand& summand : product.summands) summand.factor *= factor;
  return product;
}

Index Index::operator+(const Index& other) const {
  Index sum{constant + other.constant, slope + other.slope, summands};
  for (const Summand& summand : other.summands) {
    const auto place = std::find_if(sum.summands.begin(), sum.summands.end(),
                                    [&](const Summand& own) { return own.id >= summand.id; });
    if (place == sum.summands.end() || place->id != summand.id) {
      sum.summands.insert(place, summand);
    } else if ((place->factor += summand.factor) == 0) {
      sum.summands.erase(place);
    }
  }
  return sum;
}

Index flatten(const Indices& indices, const std::vector<int64_t>& strides) {
  Index flat;
  for (size_t axis = 0; axis < indices.size(); ++axis) flat = flat + indices[axis] * strides[axis];
  return flat;
}

}  // namespace gyre::core::code
