#pragma once

#include "emit/primitive.hpp"

namespace gyre::core {

/// Whether it is worth touching only a part of a tensor. A smaller one costs no more than a few indices do.
inline bool isBuffer(const Type& type) { return type.dtype != DType::tape && type.shape.elements() > 64; }

/// Whether a tensor is so much smaller than a buffer that it should be reached without going over all of
/// that.
inline bool isSmallPartOf(const Type& part, const Type& buffer) {
  return isBuffer(buffer) && part.shape.elements() * 8 <= buffer.shape.elements();
}

/// Some entries of a buffer, as views and gathers have picked them out. However many of those there were, one
/// gather reads the entries and one scatter writes them, so nothing in between is stored.
class Selection {
 public:
  /// All of a packed buffer.
  explicit Selection(const Shape& shape) : shape_(shape), layout_{shape.strides()} {}

  // These narrow it, or give false and leave it as it is.

  bool view(const Graph& graph, const Node& view);
  /// Checks the indices, with the error of a gather.
  bool gather(Term indices, const Attrs& attrs);

  /// Takes away the first axis, and gives how far apart its rows lie. No gather may have been made.
  int64_t dropFirstAxis();
  /// The same entries for each of some lanes, moved along by that lane's entry of `starts`, if there are any.
  Selection forLanes(Size lanes, Term starts) const;

  /// `lanes` is as in `takeRows`. The buffer may have any shape.
  Term read(Term buffer, Term lanes = {}) const;
  /// `values` broadcasts to the selection's shape.
  Term write(const Primitive& scatter, Term buffer, Term values, Term lanes = {}) const;

 private:
  struct Windows {
    Term flat, positions;
    Attrs attrs;
  };
  Windows windowsIn(Term buffer, bool keepsFirstAxis) const;
  bool startsVaryAlong(int axis) const { return starts_ && starts_.shape()[axis] != 1; }

  Shape shape_;
  Layout layout_;
  /// What the indices add to the layout's offset, with an axis of size 1 where that stays the same.
  Term starts_;
  /// Whether two of its entries may be one entry of the buffer, which matters only to the derivative of a
  /// write.
  bool mayRepeat_ = false;
};

}  // namespace gyre::core
