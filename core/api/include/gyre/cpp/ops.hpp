// The ops, named and behaving as in JavaScript. `compile` records them; outside it, they run at once.
// Here are the few forms that the core's table does not describe.
#pragma once

#include "gyre/cpp/generated/ops.hpp"

namespace gyre {

/// A `{before, after}` for each axis.
inline Tensor pad(const Tensor& x, std::initializer_list<std::pair<Size, Size>> widths,
                  const PadOptions& options = {}) {
  Shape flat;
  for (const auto& [before, after] : widths) flat.sizes.insert(flat.sizes.end(), {before, after});
  return pad(x, flat, options);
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

inline Tensor Tensor::operator[](const Tensor& index) const { return take(*this, index); }

}  // namespace gyre
