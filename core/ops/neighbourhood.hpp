// What the filters of `scipy.ndimage` share: their options, and the checks of those.
#pragma once

#include <array>
#include <vector>

#include "base/boundary.hpp"
#include "ops/composite.hpp"

namespace gyre::core {

/// The first five are in the order of Boundary. To a filter, the others are synonyms.
inline constexpr std::array kBoundaryNames{"constant", "nearest",       "reflect",     "mirror",
                                           "wrap",     "grid-constant", "grid-mirror", "grid-wrap"};
inline constexpr Parameter kBoundaryOption =
    option("mode", ParameterKind::text, "How the tensor goes on past its edges, as in `scipy.ndimage`.")
        .oneOf(kBoundaryNames)
        .byDefaultText("reflect");
inline constexpr Parameter kFillOption =
    option("cval", ParameterKind::tensor, "What lies past the edges in the constant modes.").byDefault(0);
inline constexpr Parameter kFilteredAxesOption =
    option("axes", ParameterKind::integers, "The axes to filter along; by default all.");
inline constexpr Parameter kOriginOption =
    option("origin", ParameterKind::integers,
           "How far the window is moved back, for all axes or for each; by default 0.");

/// The setting {mode}.
Boundary checkBoundary(const Arguments& arguments);

/// A setting that has one number for all of the filtered axes, or one for each. Zeros if it is absent.
std::vector<double> numbersForAxes(const Arguments& arguments, const char* name, size_t axes);

/// The entries that a window reaches along one axis: `size` of them, from `before` entries back.
struct Reach {
  int axis;
  Size size, before;
};

/// From {size}, {origin} and {axes}, for each filtered axis of `x`.
std::vector<Reach> checkReaches(const Arguments& arguments, Term x);

}  // namespace gyre::core
