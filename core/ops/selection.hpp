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

/// int32 indices counted from the start, behind a gather's check that a window fits at each.
Term checkedStarts(Term indices, Size length, Size window = 1);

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

  // No gather may have been made before these.
  void slice(int axis, Size start, Size count, int64_t step);
  /// Takes an axis away, as if at index 0, and gives how far apart its entries lie.
  int64_t dropAxis(int axis);
  /// Adds the axes of `starts` before `axis`. Each of its entries moves the selection that far along.
  void spread(int axis, Term starts);

  /// The same entries for each of some lanes, moved along by that lane's entry of `starts`, if there are any.
  Selection forLanes(Size lanes, Term starts) const;

  /// The operands and settings of that gather or scatter.
  struct Windows {
    Term flat, positions;
    Attrs attrs;
  };

  Windows windowsIn(Term buffer, bool keepsFirstAxis = false) const;
  /// `lanes` is as in `takeRows`. The buffer may have any shape.
  Term read(Term buffer, Term lanes = {}) const;
  /// `values` broadcasts to the selection's shape.
  Term write(const Primitive& scatter, Term buffer, Term values, Term lanes = {}) const;

 private:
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
