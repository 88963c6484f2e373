#include "generate/axes.hpp"

#include <algorithm>

namespace gyre::core::code {

std::vector<int> Unrolling::loopsOf(const Shape& shape) const {
  int64_t entries = 1;
  for (const Size size : shape) entries *= unrolls(size.value()) ? size.value() : 1;
  std::vector<int> loops;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && (entries > kMostEntries || !unrolls(shape[axis].value()))) loops.push_back(axis);
  }
  return loops;
}

void forEachEntry(const Shape& shape, const std::vector<int>& axes, Indices indices,
                  FunctionRef<void(const Indices&)> visit) {
  for (const int axis : axes) indices[axis] = {};
  for (bool isDone = false; !isDone;) {
    visit(indices);
    isDone = true;
    for (auto axis = axes.rbegin(); isDone && axis != axes.rend(); ++axis) {
      isDone = ++indices[*axis].constant == shape[*axis].value();
      if (isDone) indices[*axis].constant = 0;
    }
  }
}

std::vector<Segment> segmentsOf(const Graph& graph, const Node& assembly, size_t most) {
  const Signature use = signatureOf(graph, assembly);
  const std::vector<Layout> windows = primitiveOf(assembly).assemble(use);
  const int axis = assembly.attrs.integer("axis");
  const int64_t unit = use.result.shape.strides()[axis];

  std::vector<Segment> filled;
  for (size_t operand = 0; operand < windows.size(); ++operand) {
    const int64_t start = windows[operand].offset / unit, step = windows[operand].strides[axis] / unit;
    const int64_t count = use.operands[operand].shape[axis].value();
    if (step == 1) filled.push_back({start, count, operand});
    for (int64_t entry = 0; step != 1 && entry < count && filled.size() <= most; ++entry)
      filled.push_back({start + entry * step, 1, operand, entry});
  }
  if (filled.front().start > filled.back().start) std::reverse(filled.begin(), filled.end());
  filled.push_back({use.result.shape[axis].value()});

  std::vector<Segment> segments;
  int64_t covered = 0;
  for (const Segment& segment : filled) {
    if (segment.start > covered) segments.push_back({covered, segment.start - covered});
    if (segment.count > 0) segments.push_back(segment);
    covered = segment.start + segment.count;
  }
  return segments.size() > most ? std::vector<Segment>{} : segments;
}

Layout layoutOfView(const Graph& graph, const Node& view) {
  Layout layout;
  primitiveOf(view).view(signatureOf(graph, view), {graph.type(view.operands[0]).shape.strides()}, layout);
  return layout;
}

std::optional<int> axisAlong(const Shape& shape, int64_t stride, int64_t count) {
  const std::vector<int64_t> strides = shape.strides();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (stride % strides[axis] == 0 && std::abs(stride) / strides[axis] * (count - 1) < shape[axis].value())
      return axis;
  }
  return {};
}

}  // namespace gyre::core::code
