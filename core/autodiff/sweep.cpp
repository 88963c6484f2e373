#include "autodiff/sweep.hpp"

#include <algorithm>
#include <unordered_map>

#include "autodiff/autodiff.hpp"
#include "base/error.hpp"
#include "emit/primitive.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// Each tangent of one primitive's linearisation, and the value that its cotangent is kept under.
using Tangents = std::unordered_map<Value, Value>;

class OperandCotangents final : public Cotangents {
 public:
  OperandCotangents(Sweep& sweep, const Node& node, const Tangents& tangents)
      : sweep_(sweep), node_(node), tangents_(tangents) {}

  bool isLinear(size_t operand) const override { return tangents_.contains(node_.operands[operand]); }
  void add(size_t operand, Term cotangent) override {
    if (isLinear(operand)) sweep_.add(tangents_.at(node_.operands[operand]), cotangent);
  }
  Term take(size_t operand) override { return sweep_.take(tangents_.at(node_.operands[operand])); }

 private:
  Sweep& sweep_;
  const Node& node_;
  const Tangents& tangents_;
};

}  // namespace

Values Pullback::activeAmong(const Values& values) const {
  Values result;
  std::copy_if(values.begin(), values.end(), std::back_inserter(result),
               [&](Value value) { return active.needs(value); });
  return result;
}

Term Sweep::find(Value value) const { return cotangents_.get(value); }

Term Sweep::findOrZeros(Value value) const {
  const Term cotangent = find(value);
  return cotangent ? cotangent : zeros(pullback_.emitter, pullback_.graph().type(value)).strong();
}

Term Sweep::take(Value value) {
  const Term cotangent = findOrZeros(value);
  cotangents_.set(value, {});
  return cotangent;
}

void Sweep::add(Value value, Term cotangent) {
  if (!cotangent) return;
  const Term earlier = find(value);
  cotangents_.set(value, earlier ? (earlier + cotangent.strong()).strong() : cotangent.strong());
}

void Sweep::add(const Values& values, const Terms& cotangents) {
  for (size_t index = 0; index < values.size(); ++index) add(values[index], cotangents[index]);
}

void Sweep::run(const std::vector<NodeId>& nodes) {
  const char* origin = pullback_.emitter.origin();
  // A copy, as a loop's gradient adds nodes to the region around that loop.
  for (const NodeId id : std::vector(nodes.rbegin(), nodes.rend())) {
    const Values outputs = pullback_.activeAmong(pullback_.graph().nodes[id].outputs);
    const auto hasCotangent = [&](Value output) { return static_cast<bool>(find(output)); };
    if (std::any_of(outputs.begin(), outputs.end(), hasCotangent)) pullBackNode(id);
  }
  pullback_.emitter.setOrigin(origin);
}

void Sweep::pullBackNode(NodeId id) {
  const Node& node = pullback_.graph().nodes[id];
  pullback_.emitter.setOrigin(node.origin);
  switch (node.loweredKind()) {
    case LoweredKind::primitive:
      return pullBackPrimitive(node);
    case LoweredKind::loop:
      return pullBackLoop(*this, id);
    case LoweredKind::cond:
      return pullBackCond(*this, node);
    case LoweredKind::map:
      return pullBackMap(*this, node);
    case LoweredKind::elementLoop:
    case LoweredKind::memo:
      failTooEarly(node);
  }
}

// The `jvp` rule runs with placeholders for the tangents. The nodes that it makes from them are linear, and
// are transposed last to first. They stay behind as dead code.
void Sweep::pullBackPrimitive(const Node& node) {
  Emitter& emitter = pullback_.emitter;
  const Graph& graph = emitter.graph();
  Tangents tangents;
  Tangents placeholders;
  Terms given;
  for (const Value operand : node.operands) {
    if (pullback_.active.needs(operand) && !placeholders.contains(operand)) {
      placeholders[operand] = emitter.placeholder(graph.type(operand)).value;
      tangents[placeholders[operand]] = operand;
    }
    given.push_back(placeholders.contains(operand) ? emitter.term(placeholders[operand]) : Term{});
  }
  if (tangents.empty()) return;

  const auto first = static_cast<NodeId>(graph.nodes.size());
  const Primitive& primitive = primitiveOf(node);
  const Terms results = primitive.jvpAll({emitter, primitive, emitter.terms(node.operands), node.attrs},
                                         emitter.terms(node.outputs), given);
  std::vector<const Node*> linear;
  for (NodeId id = first; id < graph.nodes.size(); ++id) {
    const Node& made = graph.nodes[id];
    if (std::none_of(made.operands.begin(), made.operands.end(),
                     [&](Value v) { return tangents.contains(v); })) {
      continue;
    }
    for (const Value output : made.outputs) tangents[output] = output;
    linear.push_back(&made);
  }

  for (size_t index = 0; index < results.size(); ++index) {
    const auto tangent = tangents.find(results[index].value);
    if (tangent != tangents.end()) add(tangent->second, find(node.outputs[index]));
  }
  for (; !linear.empty(); linear.pop_back()) {
    const Node& made = *linear.back();
    Terms ofResults;
    for (const Value output : made.outputs) ofResults.push_back(find(output) ? take(output) : Term{});
    if (std::none_of(ofResults.begin(), ofResults.end(), [](Term term) { return bool(term); })) continue;
    const Primitive& rule = primitiveOf(made);
    if (!rule.hasTranspose()) {
      fail(ErrorCode::type, node.origin, ": its derivative uses '", rule.name, "', which has no transpose");
    }
    OperandCotangents operands(*this, made, tangents);
    rule.transposeAll({emitter, rule, emitter.terms(made.operands), made.attrs}, ofResults, operands);
  }
}

BackwardTemplate::BackwardTemplate(const Pullback& pullback, RegionId forward, const Roles& roles)
    : graph_(pullback.graph()), forward_(forward) {
  Emitter& emitter = pullback.emitter;
  Sweep sweep(pullback);
  const auto takeIn = [&](const Values& values) {
    Terms params;
    for (const Value value : values) params.push_back(emitter.addParam(graph_.type(value)));
    sweep.add(values, params);
    return valuesOf(params);
  };
  const auto giveOut = [&](const Values& values) {
    Values results;
    for (const Value value : values) results.push_back(sweep.findOrZeros(value).value);
    return results;
  };
  emitter.beginRegion();
  seeds_ = takeIn(roles.seeded);
  sumsBefore_ = takeIn(roles.accumulated);
  sweep.run(graph_.regions[forward].nodes);
  answers_ = giveOut(roles.wanted);
  sumsAfter_ = giveOut(roles.accumulated);
  region_ = emitter.endRegion(emitter.terms(joined(answers_, sumsAfter_)));
}

Liveness BackwardTemplate::needs(const std::function<bool(Value)>& isStored) const {
  Liveness live(graph_, [this, isStored](Value value) {
    const ValueInfo& info = graph_.info(value);
    if (info.region == forward_) return !info.producer || (isStored && isStored(value));
    return !isMadeIn(graph_, value, forward_) && !isMadeIn(graph_, value, region_);
  });
  live.need(graph_.regions[region_].results);
  return live;
}

Terms BackwardTemplate::emit(Rewriter& rewriter, const Terms& seeds, Terms& sums) const {
  rewriter.set(seeds_, seeds);
  rewriter.set(sumsBefore_, sums);
  rewriter.rewriteRegion(forward_);
  rewriter.rewriteRegion(region_);
  sums = rewriter.get(sumsAfter_);
  return rewriter.get(answers_);
}

Terms pullBack(Emitter& emitter, const Terms& ys, const Terms& cotangents, const Terms& xs) {
  const Graph& graph = emitter.graph();
  // Values are numbered as they are made, so none before the earliest of `xs` can follow from them.
  uint32_t earliest = static_cast<uint32_t>(graph.values.size());
  for (const Term& x : xs) earliest = std::min(earliest, x.value.id);
  Liveness history(graph, [&](Value value) { return value.id < earliest; });
  history.need(valuesOf(ys));
  // The nodes of closed regions are reached through their owners.
  std::vector<NodeId> nodes = history.nodes();
  std::erase_if(nodes, [&](NodeId id) { return graph.owner(graph.nodes[id].parent) != nullptr; });

  const Dependence withTangents(graph, Dependence::Kind::tangents, valuesOf(xs), nodes);
  Liveness active(graph, [&](Value value) { return !withTangents.has(value); });
  active.need(valuesOf(ys));
  const Pullback pullback{emitter, active};
  Sweep sweep(pullback);
  for (size_t index = 0; index < ys.size(); ++index) {
    if (active.needs(ys[index].value)) sweep.add(ys[index].value, cotangents[index]);
  }
  sweep.run(nodes);
  Terms gradients;
  for (const Term& x : xs) gradients.push_back(sweep.findOrZeros(x.value));
  return gradients;
}

}  // namespace gyre::core
