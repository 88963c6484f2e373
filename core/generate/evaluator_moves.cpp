// Reading through views and joins.
#include <algorithm>

#include "generate/evaluator.hpp"

namespace gyre::core::code {
namespace {

int64_t divideDown(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

/// The index where it is known to lie in the segment. Nothing unless that can be said of one summand.
std::optional<Index> narrowed(Index index, const Segment& segment) {
  if (index.summands.size() != 1) return {};
  Summand& summand = index.summands[0];
  int64_t least = segment.start - index.constant, most = least + segment.count - 1;
  if (summand.factor < 0) std::swap(least, most);
  summand.low = std::max(summand.low, -divideDown(-least, summand.factor));
  summand.high = std::min(summand.high, divideDown(most, summand.factor));
  return summand.low <= summand.high ? std::optional(index) : std::nullopt;
}

Indices inOperand(Indices indices, int axis, const Segment& segment) {
  indices[axis] = segment.count == 1 ? Index{segment.startInOperand}
                                     : indices[axis] + (segment.startInOperand - segment.start);
  return indices;
}

}  // namespace

Indices Evaluator::throughView(const Node& view, const Indices& indices, int32_t width) {
  const Layout layout = layoutOfView(graph_, view);
  const Shape &shape = typeOf(view.operands[0]).shape, &result = typeOf(view.outputs[0]).shape;
  const std::vector<int64_t> strides = shape.strides();

  // Nearly always, each axis that varies runs along one axis of the operand.
  Indices own(shape.size());
  std::vector<int64_t> reach(shape.size());
  int64_t offset = layout.offset;
  bool isAffine = true;
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    if (indices[axis].isConstant() || layout.strides[axis] == 0 || result[axis] == 1) {
      offset += indices[axis].isConstant() ? indices[axis].constant * layout.strides[axis] : 0;
    } else if (const auto along = axisAlong(shape, layout.strides[axis], result[axis].value())) {
      const int64_t step = layout.strides[axis] / strides[*along];
      own[*along] = own[*along] + indices[axis] * step;
      reach[*along] += step * (result[axis].value() - 1);
    } else {
      isAffine = false;
    }
  }
  for (size_t axis = 0; axis < own.size(); ++axis) {
    const int64_t start = offset / strides[axis] % shape[axis].value();
    own[axis].constant += start;
    // A reshape may carry from one axis into the next.
    isAffine &= start + reach[axis] < shape[axis].value();
  }
  if (isAffine) return own;

  const Id flat = code_.cast(
      confinedValue(flatten(indices, layout.strides) + layout.offset, width, Kind::int32), Kind::uint32);
  const auto number = [&](int64_t value) { return code_.constant(Kind::uint32, static_cast<double>(value)); };
  for (size_t axis = 0; axis < own.size(); ++axis) {
    const Id entry = code_.op(Opcode::mod, code_.op(Opcode::floorDiv, flat, number(strides[axis])),
                              number(shape[axis].value()));
    own[axis] = writer_.indexOf(entry, 0, shape[axis].value() - 1);
  }
  return own;
}

std::vector<Segment> Evaluator::segmentsAt(const Node& node, const Indices& indices, int32_t width) {
  const Index& index = indices[node.attrs.integer("axis")];
  const int64_t low = index.low(width), high = index.high(width);
  std::vector<Segment> segments;
  for (const Segment& segment : factsOf(node).segments) {
    if (segment.start <= high && low < segment.start + segment.count) segments.push_back(segment);
  }
  if (survey_ != nullptr && !index.isConstant()) survey_->confined.push_back(index);
  return segments;
}

Element Evaluator::fromSegment(const Node& node, const Segment& segment, Indices indices, int32_t width) {
  if (!segment.operand) return writer_.constant(typeOf(node.outputs[0]).dtype, 0);
  return at(node.operands[*segment.operand],
            inOperand(std::move(indices), node.attrs.integer("axis"), segment), width);
}

// A segment of one entry turns its index into a constant. What is read there is forgotten, so that a read at
// the same constant for other entries is noted anew.
Element Evaluator::surveySegment(const Node& node, const Segment& segment, Indices indices, int32_t width) {
  if (segment.count != 1) return fromSegment(node, segment, std::move(indices), width);
  pinned_.push_back(indices[node.attrs.integer("axis")].summands[0]);
  std::map<Key, Element> outer = std::exchange(known_, {});
  const Element side = fromSegment(node, segment, std::move(indices), width);
  known_ = std::move(outer);
  pinned_.pop_back();
  return side;
}

bool Evaluator::isComputed(Value value) const {
  const Node* node = graph_.producer(value);
  if (stored_.contains(value) || node == nullptr || node->kind() != OpKind::primitive) return false;
  if (!isPureView(*node) && primitiveOf(*node).form() != Form::assembly) return true;
  return std::any_of(node->operands.begin(), node->operands.end(),
                     [&](Value operand) { return isComputed(operand); });
}

Element Evaluator::join(const Node& node, const Indices& indices, int32_t width) {
  const int axis = node.attrs.integer("axis");
  const Index& index = indices[axis];
  std::vector<Segment> segments = segmentsAt(node, indices, width);
  if (segments.size() == 1) return fromSegment(node, segments[0], indices, width);

  if (index.summands.empty()) {
    // The vector straddles a border that is known, so each side gives its own elements.
    if (index.slope < 0) std::reverse(segments.begin(), segments.end());
    std::vector<Run> runs;
    int32_t first = 0;
    for (const Segment& segment : segments) {
      const auto isInside = [&](int64_t entry) {
        return entry >= segment.start && entry < segment.start + segment.count;
      };
      int32_t count = 0;
      while (first + count < width && isInside(index.constant + index.slope * (first + count))) ++count;
      if (count == 0) continue;
      Indices part;
      for (const Index& each : indices) part.push_back(writer_.slice(each, first, count));
      runs.push_back({fromSegment(node, segment, std::move(part), count), 0, count});
      first += count;
    }
    return concatenate(code_, runs);
  }

  if (survey_ == nullptr) {
    if (const std::optional<Access> access = locate(node.outputs[0], indices, width))
      return load(*access, width);
  }
  // Every side is read at the nearest index that it has, and the right one is selected.
  const Id position =
      writer_.valueOf(index, width, writer_.isUniform(index, width) ? Kind::address : Kind::int32);
  const auto number = [&](int64_t value) { return code_.like(position, static_cast<double>(value)); };
  const bool isFormula =
      survey_ != nullptr && std::any_of(node.operands.begin(), node.operands.end(),
                                        [&](Value operand) { return isComputed(operand); });
  Element result;
  for (const Segment& segment : segments) {
    const int64_t last = segment.start + segment.count - 1;
    const Id nearest =
        code_.op(Opcode::minimum, code_.op(Opcode::maximum, position, number(segment.start)), number(last));
    Indices own = indices;
    own[axis] = writer_.indexOf(nearest, segment.start, last);
    const std::optional<Index> within = survey_ != nullptr ? narrowed(index, segment) : std::nullopt;
    if (survey_ != nullptr) survey_->crossings.push_back({index, segment.start, isFormula});
    if (within) own[axis] = *within;
    const Element side = within ? surveySegment(node, segment, std::move(own), width)
                                : fromSegment(node, segment, std::move(own), width);
    result = result.re == kNoId
                 ? side
                 : writer_.select(code_.op(Opcode::less, position, number(segment.start)), result, side);
  }
  return result;
}

std::optional<Access> Evaluator::locate(Value value, const Indices& indices, int32_t width) {
  if (const std::optional<Stored> stored = storedForm(value))
    return stored->number ? std::nullopt : std::optional(stored->at(indices));
  const Node* node = graph_.producer(value);
  if (node == nullptr || node->kind() != OpKind::primitive) return {};
  if (isPureView(*node)) return locate(node->operands[0], throughView(*node, indices, width), width);
  if (primitiveOf(*node).form() != Form::assembly) return {};

  const int axis = node->attrs.integer("axis");
  const Index& index = indices[axis];
  const std::vector<Segment> segments = segmentsAt(*node, indices, width);
  if (segments.size() > 1 && !writer_.isUniform(index, width)) return {};
  std::optional<Access> result;
  for (const Segment& segment : segments) {
    Indices own = indices;
    const std::optional<Index> within = segments.size() == 1 ? index : narrowed(index, segment);
    if (!within || !segment.operand) return {};
    own[axis] = *within;
    std::optional<Access> side =
        locate(node->operands[*segment.operand], inOperand(std::move(own), axis, segment), width);
    if (side && result) {
      const Id isBefore =
          code_.op(Opcode::less, writer_.valueOf(index, 1, Kind::address), code_.address(segment.start));
      side = choose(isBefore, *result, *side, width);
    }
    if (!side) return {};
    result = side;
  }
  return result;
}

// Rows of one buffer, as in a roll, are chosen by their address, outside the loop along the row.
std::optional<Access> Evaluator::choose(Id condition, const Access& a, const Access& b, int32_t width) {
  if (a.memory != b.memory || a.index.slope != b.index.slope) return {};
  Index shared{0, a.index.slope};
  std::array<Index, 2> rests{Index{a.index.constant}, Index{b.index.constant}};
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<Summand>& others = (side == 0 ? b : a).index.summands;
    for (const Summand& summand : (side == 0 ? a : b).index.summands) {
      const bool isShared = std::find(others.begin(), others.end(), summand) != others.end();
      if (!isShared) rests[side].summands.push_back(summand);
      if (isShared && side == 0) shared.summands.push_back(summand);
    }
    if (!writer_.isUniform(rests[side], width)) return {};
  }
  const Id chosen = code_.op(Opcode::select, condition, writer_.valueOf(rests[0], 1, Kind::address),
                             writer_.valueOf(rests[1], 1, Kind::address));
  return Access{a.memory, a.dtype,
                shared + writer_.indexOf(chosen, std::min(rests[0].low(1), rests[1].low(1)),
                                         std::max(rests[0].high(1), rests[1].high(1)))};
}

}  // namespace gyre::core::code
