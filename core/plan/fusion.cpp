#include "plan/fusion.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace gyre::core {
namespace {

/// Keeps a kernel's registers in the cache.
constexpr double kMostFusedNodes = 256;
/// Keeps a routine quick to compile.
constexpr double kMostInstructions = 3000, kFunctionInstructions = 40;

/// An axis of up to this size is unrolled if the program takes it apart.
constexpr int64_t kLongestTakenApart = 16;
constexpr int kDeepestLazy = 24, kMostNestedJoins = 3;
constexpr int64_t kMostJoinReadings = 10, kMostCheapReadings = 4;
/// Each side of a join is read for every element, unless the vectors run along its axis.
constexpr size_t kMostSegmentsAlong = 8, kMostSegmentsAcross = 3;
constexpr double kMostCheapInstructions = 2;

double instructionsOf(const Kernel& formula) {
  double count = 0;
  for (const Instruction& instruction : formula.code) {
    if (instruction.opcode > Opcode::constant)
      count += isFunction(instruction.opcode) ? kFunctionInstructions : 1;
  }
  return count;
}

}  // namespace

const Shape& kernelDomainOf(const Graph& graph, const Node& node) {
  return graph.type(primitiveOf(node).reduce != nullptr ? node.operands[0] : node.outputs[0]).shape;
}

Role KernelFusion::roleOf(const Node& node) const {
  if (node.kind() != OpKind::primitive) return {};
  const Primitive& primitive = primitiveOf(node);
  if (primitive.form() != Form::element && primitive.form() != Form::reduction) return {};
  Role role{Role::Kind::member, kernelDomainOf(graph_, node).sizes(), {}, !fuses_, 1 / kMostFusedNodes};
  if (primitive.reduce != nullptr) {
    const ReducedAxes axes = primitive.reduce(signatureOf(graph_, node));
    role.reduced = {axes.begin, axes.end};
  }
  return role;
}

RoutineFusion::RoutineFusion(const Graph& graph, const Liveness& live, RegionId region,
                             const code::Target& target)
    : graph_(graph), target_(target) {
  std::vector<const Node*> nodes;
  for (const NodeId id : graph.regions[region].nodes) {
    if (live.needs(id)) unrollTakenApart(*nodes.emplace_back(&graph.nodes[id]));
  }
  for (const Value result : graph.regions[region].results) demands_[result].isStored = true;

  for (auto place = nodes.rbegin(); place != nodes.rend(); ++place) {
    const Node& node = **place;
    if (const std::optional<Traversal> traversal = traversalOf(graph, node)) {
      const Demand demand = demands_[node.outputs[0]];
      const Facts facts = decide(node, *traversal, demand);
      if (facts.kind != Role::Kind::alone) {
        facts_.emplace(&node, facts);
        passOn(node, demand);
        continue;
      }
    }
    for (const Value use : node.uses()) demands_[use].isStored = true;
  }
}

void RoutineFusion::unrollTakenApart(const Node& node) {
  if (node.kind() != OpKind::primitive || primitiveOf(node).form() != Form::assembly) return;
  const int axis = node.attrs.integer("axis");
  const Size size = graph_.type(node.outputs[0]).shape[axis];
  const auto isShort = [&](Value part) { return graph_.type(part).shape[axis] <= 4; };
  if (size > 0 && size <= kLongestTakenApart &&
      std::all_of(node.operands.begin(), node.operands.end(), isShort))
    unrolling_.unrollAlso(size.value());
}

RoutineFusion::Facts RoutineFusion::decide(const Node& node, const Traversal& traversal,
                                           const Demand& demand) const {
  using enum Role::Kind;
  const bool mayBeLazy =
      !demand.isStored && demand.depth < kDeepestLazy && !unrolling_.loopsOf(traversal.domain).empty();
  switch (traversal.kind) {
    case Traversal::Kind::view:
      return {traversal,
              demand.depth < kDeepestLazy && (keepsLoops(node) || readsAxesApart(node)) ? lazy : alone, 0};
    case Traversal::Kind::iota:
      return {traversal, demand.isStored ? member : lazy, 1};
    case Traversal::Kind::assembly:
      return {traversal, decideJoin(node, demand), 1};
    case Traversal::Kind::element: {
      const double weight = instructionsOf(formulaOf(graph_, node));
      const auto isBroadcast = [&](Value operand) {
        return 4 * graph_.type(operand).elements() <= traversal.domain.elements();
      };
      const bool isCheap = weight <= kMostCheapInstructions && demand.readings <= kMostCheapReadings &&
                           std::all_of(node.operands.begin(), node.operands.end(), isBroadcast);
      const bool isReadOnce = demand.fillsJoin && demand.readings == 1;
      return {traversal, mayBeLazy && (isCheap || isReadOnce) ? lazy : member, weight};
    }
    case Traversal::Kind::product:
      return {traversal, isLargeProduct(node, traversal) ? alone : member, 2};
    case Traversal::Kind::gather:
    case Traversal::Kind::reduction:
    case Traversal::Kind::argExtreme:
      break;
  }
  return {traversal, member, 4};
}

bool RoutineFusion::isLargeProduct(const Node& node, const Traversal& traversal) const {
  // A library gains nothing on a batch of matrices that take so few multiplications.
  constexpr int64_t kLargestTinyProduct = 512;
  const Shape& domain = traversal.domain;
  if (target_.hasThreadPerShare) {
    return domain.elements() > target_.largestFactor &&
           domain.elements(traversal.reduced.begin - 1, domain.rank()) > kLargestTinyProduct;
  }
  // Past this, a product must pack its factors to stay in the cache.
  const Type& second = graph_.type(node.operands[1]);
  return domain[traversal.reduced.begin - 1] > 4 && domain.back() > 4 &&
         second.shape.elements(second.rank() - 2, second.rank()) > target_.largestFactor;
}

Role::Kind RoutineFusion::decideJoin(const Node& node, const Demand& demand) const {
  const std::vector<int> loops = unrolling_.loopsOf(graph_.type(node.outputs[0]).shape);
  const int axis = node.attrs.integer("axis");
  const bool isLazy = !demand.isStored && demand.readings <= kMostJoinReadings &&
                      demand.joins < kMostNestedJoins && demand.depth < kDeepestLazy;
  // Along an unrolled axis it only names registers, which needs no store unless another join moves them.
  if (std::find(loops.begin(), loops.end(), axis) == loops.end())
    return isLazy && demand.joins > 0 && !loops.empty() ? Role::Kind::lazy : Role::Kind::member;
  if (code::segmentsOf(graph_, node, axis == loops.back() ? kMostSegmentsAlong : kMostSegmentsAcross).empty())
    return Role::Kind::alone;
  return isLazy ? Role::Kind::lazy : Role::Kind::member;
}

void RoutineFusion::passOn(const Node& node, const Demand& demand) {
  const auto& [traversal, kind, weight] = facts_.at(&node);
  const bool isLazy = kind == Role::Kind::lazy, isJoin = traversal.kind == Traversal::Kind::assembly;
  for (size_t place = 0; place < node.operands.size(); ++place) {
    const Type& type = graph_.type(node.operands[place]);
    Demand& own = demands_[node.operands[place]];
    own.readings = std::min<int64_t>(own.readings + (isLazy ? demand.readings : 1), INT32_MAX);
    own.depth = std::max(own.depth, isLazy ? demand.depth + 1 : 0);
    own.joins = std::max(own.joins, (isLazy ? demand.joins : 0) + isJoin);
    // A product reads its factors many times over, and a gather reads anywhere.
    own.isStored |= (isLazy && demand.isStored) || traversal.kind == Traversal::Kind::product ||
                    (traversal.kind == Traversal::Kind::gather && place == 0);
    const bool isMost = 4 * type.elements() >= 3 * traversal.domain.elements().value();
    own.fillsJoin =
        isMost && (isJoin ? !isAligned(node, place) : isLazy && demand.fillsJoin && isAligned(node, place));
  }
  if (node.lanes) demands_[node.lanes].isStored = true;
}

bool RoutineFusion::keepsLoops(const Node& view) const {
  const Shape &operand = graph_.type(view.operands[0]).shape, &result = graph_.type(view.outputs[0]).shape;
  const std::vector<int> before = unrolling_.loopsOf(operand), after = unrolling_.loopsOf(result);
  const std::vector<int64_t> packed = operand.strides(), strides = code::layoutOfView(graph_, view).strides;
  return std::equal(before.begin(), before.end(), after.begin(), after.end(), [&](int from, int to) {
    return operand[from] == result[to] && packed[from] == strides[to];
  });
}

// If not, it merges axes, or two of its loops run along one axis. It is then read from memory by its strides.
bool RoutineFusion::readsAxesApart(const Node& view) const {
  const Shape &operand = graph_.type(view.operands[0]).shape, &result = graph_.type(view.outputs[0]).shape;
  const std::vector<int64_t> strides = code::layoutOfView(graph_, view).strides;
  uint32_t taken = 0;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (result[axis] == 1 || strides[axis] == 0) continue;
    const std::optional<int> along = code::axisAlong(operand, strides[axis], result[axis].value());
    const uint32_t bit = along && !unrolling_.unrolls(result[axis].value()) ? 1U << *along : 0;
    if (!along || (taken & bit) != 0) return false;
    taken |= bit;
  }
  return true;
}

Role RoutineFusion::roleOf(const Node& node) const {
  const auto found = facts_.find(&node);
  if (found == facts_.end()) return {};
  const auto& [traversal, kind, weight] = found->second;
  Role role{kind};
  auto entries = static_cast<double>(traversal.domain.elements().value());
  for (const int axis : unrolling_.loopsOf(traversal.domain)) {
    const auto loop = static_cast<int>(role.loops.size());
    if (traversal.isReduced(axis)) role.reduced = {role.reduced ? role.reduced->first : loop, loop + 1};
    entries /= static_cast<double>(role.loops.emplace_back(traversal.domain[axis].value()));
  }
  // A product's loops are arranged for it alone.
  role.staysApart = role.reduced && traversal.kind == Traversal::Kind::product;
  role.share = entries * std::max(weight, 1.0) / kMostInstructions;
  return role;
}

bool RoutineFusion::isAligned(const Node& node, size_t operand) const {
  const Traversal& traversal = facts_.at(&node).traversal;
  if (traversal.kind == Traversal::Kind::view) return keepsLoops(node);
  if (traversal.kind == Traversal::Kind::gather && operand == 0) return false;

  const Shape& shape = graph_.type(node.operands[operand]).shape;
  const std::vector<int> own = unrolling_.loopsOf(shape), loops = unrolling_.loopsOf(traversal.domain);
  const std::vector<int> axes = domainAxesOf(graph_, node, traversal, operand);
  return std::equal(own.begin(), own.end(), loops.begin(), loops.end(), [&](int from, int to) {
    return axes[from] == to && shape[from] == traversal.domain[to];
  });
}

}  // namespace gyre::core
