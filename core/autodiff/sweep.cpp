#include "autodiff/sweep.hpp"

#include <algorithm>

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

Values Pullback::carrying(const Values& values) const {
  Values result;
  std::copy_if(values.begin(), values.end(), std::back_inserter(result),
               [&](Value value) { return carries.needs(value); });
  return result;
}

Term Sweep::find(Value value) const {
  const auto found = cotangents_.find(value);
  return found == cotangents_.end() ? Term{} : found->second;
}

Term Sweep::findOrZeros(Value value) const {
  const Term cotangent = find(value);
  return cotangent ? cotangent : zeros(pullback_.emitter, pullback_.graph().type(value)).strong();
}

Term Sweep::take(Value value) {
  const Term cotangent = findOrZeros(value);
  cotangents_.erase(value);
  return cotangent;
}

void Sweep::add(Value value, Term cotangent) {
  if (!cotangent) return;
  const Term earlier = find(value);
  cotangents_[value] = earlier ? (earlier + cotangent.strong()).strong() : cotangent.strong();
}

void Sweep::run(std::vector<NodeId> nodes) {
  std::reverse(nodes.begin(), nodes.end());
  const char* origin = pullback_.emitter.origin();
  for (const NodeId id : nodes) {
    const Node& node = pullback_.graph().nodes[id];
    const Values outputs = pullback_.carrying(node.outputs);
    if (std::none_of(outputs.begin(), outputs.end(),
                     [&](Value output) { return cotangents_.contains(output); })) {
      continue;
    }
    pullback_.emitter.setOrigin(node.origin);
    if (node.kind() == OpKind::loop) {
      pullBackLoop(*this, id);
    } else if (node.kind() == OpKind::cond) {
      pullBackCond(*this, node);
    } else if (node.kind() == OpKind::map) {
      pullBackMap(*this, node);
    } else {
      pullBackPrimitive(node);
    }
  }
  pullback_.emitter.setOrigin(origin);
}

// The forward rule runs on placeholders, and the linear nodes that it makes are transposed. They stay behind
// as dead code.
void Sweep::pullBackPrimitive(const Node& node) {
  Emitter& emitter = pullback_.emitter;
  const Graph& graph = emitter.graph();
  Tangents tangents;
  Tangents placeholders;
  Terms given;
  for (const Value operand : node.operands) {
    if (pullback_.carries.needs(operand) && !placeholders.contains(operand)) {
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

Draft::Draft(const Pullback& pullback, RegionId forward, const Values& results, const Values& params,
             const Values& captures)
    : graph(pullback.graph()), forward(forward) {
  Emitter& emitter = pullback.emitter;
  Sweep sweep(pullback);
  const Values seeded = joined(results, captures);
  const Terms arguments = emitter.beginRegion(OpKind::cond, typesOf(emitter.terms(seeded)));
  for (size_t index = 0; index < seeded.size(); ++index) sweep.add(seeded[index], arguments[index]);
  sweep.run(graph.regions[forward].nodes);
  Terms answers;
  for (const Value value : joined(params, captures)) answers.push_back(sweep.findOrZeros(value));
  region = emitter.endRegion(answers);
}

Liveness Draft::needs(const std::function<bool(Value)>& isGiven) const {
  Liveness live(graph, [this, isGiven](Value value) {
    const ValueInfo& info = graph.info(value);
    if (info.region == forward) return info.producer == kNoNode || (isGiven && isGiven(value));
    return !isMadeIn(graph, value, forward) && !isMadeIn(graph, value, region);
  });
  live.need(graph.regions[region].results);
  return live;
}

Terms Draft::emit(Rewriter& rewriter, const Terms& arguments) const {
  rewriter.set(graph.regions[region].params, arguments);
  rewriter.rewriteRegion(forward, {});
  rewriter.rewriteRegion(region, {});
  return rewriter.get(graph.regions[region].results);
}

Terms pullBack(Emitter& emitter, const Terms& ys, const Terms& cotangents, const Terms& xs) {
  const Graph& graph = emitter.graph();
  uint32_t earliest = Value::kNone;
  for (const Term& x : xs) earliest = std::min(earliest, x.value.id);
  Liveness history(graph, [&](Value value) { return value.id < earliest; });
  history.need(valuesOf(ys));
  std::vector<NodeId> nodes = history.nodes();
  std::erase_if(nodes, [&](NodeId id) { return graph.regions[graph.nodes[id].parent].owner != kNoNode; });

  const Dependence active(graph, Dependence::Kind::tangents, valuesOf(xs), nodes);
  Liveness carries(graph, [&](Value value) { return !active.has(value); });
  carries.need(valuesOf(ys));
  const Pullback pullback{emitter, carries};
  Sweep sweep(pullback);
  for (size_t index = 0; index < ys.size(); ++index) {
    if (carries.needs(ys[index].value)) sweep.add(ys[index].value, cotangents[index]);
  }
  sweep.run(std::move(nodes));
  Terms gradients;
  for (const Term& x : xs) gradients.push_back(sweep.findOrZeros(x.value));
  return gradients;
}

}  // namespace gyre::core
