// Formulas on terms, for rules and passes. Arithmetic promotes and broadcasts like the public ops; a plain
// number is a bare number. Axes are not negative. Whatever would change nothing returns its operand.
#pragma once

#include "emit/term.hpp"

namespace gyre::core {

extern const Primitive kAdd;

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator+(Term a, double b);
Term operator-(Term a, double b);
Term operator*(Term a, double b);
Term floorDiv(Term a, Term b);
Term minimum(Term a, Term b);
Term maximum(Term a, Term b);
Term less(Term a, Term b);
Term equal(Term a, Term b);
Term logicalAnd(Term a, Term b);
Term logicalOr(Term a, Term b);
Term logicalNot(Term a);
Term where(Term pred, Term a, Term b);

/// A broadcast scalar, or new empty tapes.
Term zeros(Emitter& emitter, const Type& type);
/// The int32 vector 0, 1, ...
Term iota(Emitter& emitter, Size length);
/// As `astype`. The result is strong.
Term cast(Term x, DType dtype);
/// As `cast`, but a `type` error for complex to real, and a `value` error at run time if an integer or bool
/// type cannot hold a value. `subject` is what the message calls `x`, such as "the index".
Term castExactly(Term x, DType dtype, std::string_view subject);

Term reshape(Term x, const Shape& shape);
/// Also for tapes, whose handles are then repeated.
Term broadcastTo(Term x, const Shape& shape);
Term moveAxis(Term x, int from, int to);
/// `count` entries from `start`; `step` may be negative. All of them must exist.
Term slice(Term x, int axis, Size start, Size count, int64_t step = 1);
/// Without keeping the axis, and without widening the type.
Term sumAlong(Term x, int axis);
/// Sums a cotangent over the axes along which `shape` was broadcast.
Term sumToShape(Term x, const Shape& shape);

/// The rows of `x` at int32 `indices`, along axis 0: the result's shape is that of `indices`, then a row's.
/// If `lanes` is given, only that many entries of the leading axis of `indices` are used. Also for tapes.
Term takeRows(Term x, Term indices, Term lanes = {});
/// `x` with those rows replaced. `rows` has the shape that `takeRows` would give.
Term putRows(Term x, Term indices, Term rows, Term lanes = {});

}  // namespace gyre::core
