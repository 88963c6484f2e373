#include "ops/selection.hpp"

#include "ops/formulas.hpp"
#include "ops/index.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "ops/views.hpp"

namespace gyre::core {

Term checkedStarts(Term indices, Size length, Size window) {
  Emitter& emitter = *indices.emitter;
  const Term zero = sizeTerm(emitter, 0);
  const Term starts = fromStart(indices, length);
  const Term fit = logicalAnd(lessEqual(zero, starts), lessEqual(starts, sizeTerm(emitter, length - window)));
  const Indexing words{.length = length.value(), .window = window.value()};
  return guarded(starts, fit, indices, ErrorCode::value, words.beforeBadIndex(), words.afterBadIndex());
}

bool Selection::view(const Graph& graph, const Node& view) {
  const Signature use = signatureOf(graph, view);
  const Shape& shape = use.result.shape;
  Layout layout;
  if (!primitiveOf(view).view(use, layout_, layout)) return false;
  if (starts_) {
    // The view must leave the starts as they lie, but for their shape.
    Layout before{starts_.shape().strides()}, after;
    for (int axis = 0; axis < shape_.rank(); ++axis) before.strides[axis] *= startsVaryAlong(axis);
    if (!primitiveOf(view).view(use, before, after) || after.offset != 0) return false;
    Shape varying = shape;
    int64_t count = 1;
    for (int axis = shape.rank(); axis-- > 0;) {
      if (after.strides[axis] == 0) varying[axis] = 1;
      if (varying[axis] != 1 && after.strides[axis] != count) return false;
      count *= varying[axis].value();
    }
    if (starts_.shape().elements() != count) return false;
    starts_ = reshape(starts_, varying);
  }
  shape_ = shape;
  layout_ = layout;
  return true;
}

bool Selection::gather(Term indices, const Attrs& attrs) {
  const int batch = attrs.integer("batch"), axis = attrs.integer("axis");
  if (startsVaryAlong(axis)) return false;
  const Shape shape = windowsShape(shape_, indices.shape(), attrs);
  const int positionAxes = indices.rank() - batch;
  std::vector<int64_t>& strides = layout_.strides;

  const Term own =
      checkedStarts(indices, shape_[axis], attrs.size("window", 1)) * static_cast<double>(strides[axis]);
  const Term placed =
      raiseRank(raiseRank(own, axis + positionAxes, batch), shape.rank(), axis + positionAxes);
  starts_ = starts_ ? placed + raiseRank(reshape(starts_, starts_.shape().without(axis)), shape.rank(), axis)
                    : placed;
  mayRepeat_ |= indices.shape().elements(batch, indices.rank()) > 1;

  for (int each = 0; each < batch; ++each) strides[each] *= shape_[each] != 1;
  if (!attrs.has("window")) strides.erase(strides.begin() + axis);
  strides.insert(strides.begin() + axis, static_cast<size_t>(positionAxes), 0);
  shape_ = shape;
  return true;
}

void Selection::slice(int axis, Size start, Size count, int64_t step) {
  layout_ = stridedLayout(layout_, strideAttrs(axis, start, count, shape_[axis], step));
  shape_[axis] = count;
}

int64_t Selection::dropAxis(int axis) {
  const int64_t stride = layout_.strides[axis];
  layout_.strides.erase(layout_.strides.begin() + axis);
  shape_ = shape_.without(axis);
  return stride;
}

void Selection::spread(int axis, Term starts) {
  layout_.strides.insert(layout_.strides.begin() + axis, starts.shape().size(), 0);
  shape_ = shape_.axes(0, axis) + starts.shape() + shape_.axes(axis, shape_.rank());
  starts_ = raiseRank(raiseRank(starts, axis + starts.rank()), shape_.rank(), axis + starts.rank());
  mayRepeat_ = starts.shape().elements() > 1;
}

Selection Selection::forLanes(Size lanes, Term starts) const {
  Selection all = *this;
  all.shape_ = shape_.inserting(0, lanes);
  all.layout_.strides.insert(all.layout_.strides.begin(), 0);
  if (starts) all.starts_ = raiseRank(starts, all.shape_.rank(), 1);
  return all;
}

// The last axes are one window, as far as their entries lie side by side.
Selection::Windows Selection::windowsIn(Term buffer, bool keepsFirstAxis) const {
  Emitter& emitter = *buffer.emitter;
  int rank = shape_.rank();
  int64_t window = 1;
  for (; rank > keepsFirstAxis && !startsVaryAlong(rank - 1); --rank) {
    if (shape_[rank - 1] != 1 && layout_.strides[rank - 1] != window) break;
    window *= shape_[rank - 1].value();
  }
  Windows windows{
      {}, sizeTerm(emitter, layout_.offset), Attrs().setInteger("axis", 0).setInteger("batch", 0)};
  if (window > 1) windows.attrs.setInteger("window", window);
  if (!mayRepeat_) windows.attrs.setFlag("distinct", true);
  emitter.withoutLanes([&] {
    windows.flat = flatten(buffer);
    for (int axis = 0; axis < rank; ++axis) {
      if (shape_[axis] == 1 || layout_.strides[axis] == 0) continue;
      const Term steps = iota(emitter, shape_[axis]) * static_cast<double>(layout_.strides[axis]);
      windows.positions = windows.positions + raiseRank(raiseRank(steps, axis + 1), rank, axis + 1);
    }
  });
  if (starts_) windows.positions = reshape(starts_, starts_.shape().axes(0, rank)) + windows.positions;
  windows.positions = broadcastTo(windows.positions, shape_.axes(0, rank));
  return windows;
}

Term Selection::read(Term buffer, Term lanes) const {
  const Windows windows = windowsIn(buffer, static_cast<bool>(lanes));
  return reshape(
      buffer.emitter->emitOnLanes(kGatherInRange, {windows.flat, windows.positions}, windows.attrs, lanes),
      shape_);
}

Term Selection::write(const Primitive& scatter, Term buffer, Term values, Term lanes) const {
  Emitter& emitter = *buffer.emitter;
  const auto [flat, positions, attrs] = windowsIn(buffer, static_cast<bool>(lanes));
  const Term rows =
      reshape(broadcastTo(values, shape_), windowsShape(flat.shape(), positions.shape(), attrs));
  Term written = emitter.emitOnLanes(scatter, {flat, positions, rows}, attrs, lanes);
  emitter.withoutLanes([&] { written = reshape(written, buffer.shape()); });
  return written;
}

}  // namespace gyre::core
