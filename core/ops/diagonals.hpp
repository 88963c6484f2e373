// What other families need to know of diagonals.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// A view of the entries whose places along two axes of one size are equal. It lacks those axes, and has a
/// new last one.
Term diagonalAcross(Term x, int first, int second);

/// The options of `diagonal`, and that op.
inline constexpr Parameter kDiagonalOffset =
    option("offset", ParameterKind::size, "How far above the main diagonal.").byDefault(0);
inline constexpr Parameter kDiagonalRows =
    option("axis1", ParameterKind::integer, "The axis of the rows.").byDefault(0);
inline constexpr Parameter kDiagonalColumns =
    option("axis2", ParameterKind::integer, "The axis of the columns.").byDefault(1);
Term expandDiagonal(const Arguments& arguments);

void addDiagonalOps(OpTable& table);

}  // namespace gyre::core
