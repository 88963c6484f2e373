// Lowering of plain nodes and variables.
#include <algorithm>
#include <cmath>

#include "autodiff/autodiff.hpp"
#include "base/lists.hpp"
#include "graph/variable.hpp"
#include "lower/lowering.hpp"
#include "ops/expand.hpp"
#include "ops/index.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "record/sizes.hpp"
#include "record/type_rules.hpp"

namespace gyre::core {

Lowering::Lowering(const Graph& source, Lowered& result, Evaluator evaluate, const IdSet& withoutCheckpoints,
                   Variant variant)
    : source_(source),
      result_(result),
      evaluate_(evaluate),
      withoutCheckpoints_(withoutCheckpoints),
      variant_(variant),
      emitter_(result.graph),
      terms_(source.values.size()),
      underSizes_(valuesUnderSizes(source)) {
  for (const Node& node : source.nodes) {
    // Any rule may come to be transposed.
    const bool transposes =
        looksBack(node.kind()) || hasRule(node.kind()) || node.kind() == OpKind::linearTranspose;
    if (transposes) emitter_.keepDifferentiable();
    emitter_.mayBeDifferentiated |= transposes || node.kind() == OpKind::jvp;
    if (!looksBack(node.kind())) continue;
    const Values xs = gradientOperandsOf(node).xs;
    differentiatedBy_.insert(xs.begin(), xs.end());
  }
}

void Lowering::run(const std::vector<Shape>& inputShapes, int64_t largestLaneStep) {
  emitter_.largestLaneStep = largestLaneStep;
  Terms inputs;
  for (size_t index = 0; index < inputShapes.size(); ++index) {
    inputs.push_back(
        emitter_.addParam({source_.type(source_.root().params[index]).dtype, inputShapes[index]}));
  }
  for (const VariablePtr& variable : source_.variables) {
    variableIndex_[variable.get()] = held_.size();
    held_.push_back({emitter_.addParam(variable->type()), emitter_.scalar(DType::int32, 0)});
  }
  Values results = valuesOf(lowerRegion(kRoot, inputs));
  for (const Value output : source_.root().results) {
    const auto rows = collectedRows_.find(output);
    result_.collectedRows.push_back(rows == collectedRows_.end() ? std::nullopt
                                                                 : std::optional(rows->second));
  }
  for (const Held& variable : held_) results.push_back(variable.value.value);
  result_.variableCount = held_.size();
  result_.graph.regions[kRoot].results = std::move(results);
}

Terms Lowering::get(const Values& values) const {
  Terms terms;
  terms.reserve(values.size());
  for (const Value value : values) terms.push_back(get(value));
  return terms;
}

void Lowering::set(const Values& values, const Terms& terms) {
  for (size_t index = 0; index < values.size(); ++index) {
    const Value value = values[index];
    const Term term = differentiatedBy_.contains(value) ? tracked(terms[index]) : terms[index];
    terms_[value.id] = term.withWeakness(source_.type(value).weakness);
  }
}

double Lowering::numberOf(Term term) const {
  const auto known = emitter_.uniformValue(term);
  return checkedNumber(emitter_.opName(), known ? known->real() : evaluate_(result_.graph, term.value));
}

Terms Lowering::lowerRegion(RegionId id, const Terms& params) {
  const Region& region = source_.regions[id];
  const Origin origin = emitter_.origin();
  set(region.params, params);
  for (const NodeId node : region.nodes) {
    if (hoisted_ != nullptr && hoisted_->contains(&source_.nodes[node])) continue;
    lowerNode(source_.nodes[node]);
    emitter_.setOrigin(origin);
  }
  return get(region.results);
}

void Lowering::lowerNode(const Node& node) {
  emitter_.setOrigin({node.op->name, node.origin.line, emitter_.origin().shared});
  switch (node.kind()) {
    case OpKind::constant:
      return set(node.outputs, {emitter_.constant(node.data)});
    case OpKind::composite:
      return lowerComposite(node);
    case OpKind::track:
    case OpKind::snapshot:
      return set(node.outputs, get(node.operands));
    case OpKind::read:
      return set(node.outputs, {read(node)});
    case OpKind::print:
      return handOut(emitter_, node.attrs, get(node.operands));
    case OpKind::emit:
      if (variant_.emits) handOut(emitter_, node.attrs, get(node.operands));
      return;
    case OpKind::assert:
      return require(get(node.operands[0]), ErrorCode::assert, node.attrs.text("message"),
                     get(part(node.operands, 1)));
    case OpKind::cond:
      return lowerCond(node);
    case OpKind::map:
      return lowerMap(node);
    case OpKind::jvp:
      return lowerJvp(node);
    case OpKind::gradients:
      return lowerGradients(node);
    case OpKind::jacobian:
      return lowerJacobian(node);
    case OpKind::linearTranspose:
      return lowerTranspose(node);
    case OpKind::customJvp:
    case OpKind::customVjp:
      return lowerCustom(node);
    case OpKind::customLinearSolve:
    case OpKind::customRoot:
      return lowerSolver(node);
    case OpKind::assign:
    case OpKind::assignAdd:
    case OpKind::assignAt:
      return lowerWrite(node);
    case OpKind::whileLoop:
      return lowerWhile(node);
    case OpKind::forLoop:
      return lowerFor(node);
    case OpKind::scan:
      return lowerScan(node);
    case OpKind::primitive:
    case OpKind::loop:
    case OpKind::elementLoop:
    case OpKind::memo:
      failInternally("a '", node.op->name, "' has no place in a recorded graph");
  }
}

void Lowering::lowerComposite(const Node& node) {
  const auto termOf = [&](Value value) { return get(value); };
  const auto sizeOf = [&](Term term) { return numberOf(term); };
  Terms results =
      variant_.checks && node.isChecked ? expandChecked(node) : expand(emitter_, node, termOf, sizeOf);
  if (results.size() != node.outputs.size())
    failInternally("the number of results of ", node.op->name, " depends on its sizes");
  for (size_t index = 0; index < results.size(); ++index) {
    if (underSizes_.contains(node.outputs[index]))
      results[index] = checkedForSize(results, index, node, termOf, sizeOf);
    results[index] = directAccess_.shorten(results[index]);
  }
  set(node.outputs, results);
}

const Lowering::Variables& Lowering::writtenIn(const Node& node) {
  const auto [entry, isNew] = written_.try_emplace(&node);
  Variables& variables = entry->second;
  if (isNew) {
    forEachInner(source_, node, [&](const Node& inner) {
      if (isWrite(inner.kind())) variables.push_back(variableIndex_.at(inner.variable.get()));
    });
    std::sort(variables.begin(), variables.end());
    variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  }
  return variables;
}

Carried Lowering::carriedBy(const Node& node) {
  Carried carried;
  for (const size_t variable : writtenIn(node)) carried.add({held_[variable].value, held_[variable].writes});
  return carried;
}

// A recomputed read carries its write counter if a loop around it assigns the variable on only some trips.
Term Lowering::read(const Node& node) {
  const size_t variable = variableIndex_.at(node.variable.get());
  const Held& held = held_[variable];
  if (!node.attrs.flag("recomputed")) return held.value;
  for (size_t depth = loops_.size(); depth-- > 0;) {
    const Variables& written = writtenIn(*loops_[depth]);
    if (!std::binary_search(written.begin(), written.end(), variable)) continue;
    const std::vector<NodeId>& body = source_.regions[loops_[depth]->regions.back()].nodes;
    const bool onEveryTrip = std::any_of(body.begin(), body.end(), [&](NodeId id) {
      return isWrite(source_.nodes[id].kind()) && source_.nodes[id].variable == node.variable;
    });
    return onEveryTrip ? held.value : versioned(held.value, held.writes);
  }
  return held.value;
}

void Lowering::write(size_t variable, Term value) {
  held_[variable] = {value.strong(), held_[variable].writes + 1};
}

void Lowering::lowerWrite(const Node& node) {
  const size_t variable = variableIndex_.at(node.variable.get());
  const Term old = held_[variable].value;
  const Term given = get(node.operands.back());
  checkWrite(node, given.type());
  if (node.kind() == OpKind::assignAt) return write(variable, assignRow(old, get(node.operands[0]), given));
  const Term value = castExactly(given, old.dtype(), "the value");
  if (node.kind() == OpKind::assign) return write(variable, value);
  write(variable, maps_ > 0 ? addedInPlace(old, value) : old + value);
  if (variant_.checks && node.isChecked && maps_ == 0) checkAddition(old, value, held_[variable].value);
}

Lowered lower(const Graph& recorded, const std::vector<Shape>& inputShapes, Evaluator evaluate,
              Variant variant, int64_t largestLaneStep) {
  for (IdSet withoutCheckpoints;;) {
    Lowered result;
    Lowering lowering(recorded, result, evaluate, withoutCheckpoints, variant);
    try {
      lowering.run(inputShapes, largestLaneStep);
      return result;
    } catch (Error& error) {
      error.locateAt(lowering.line());
      throw;
    } catch (const CheckpointsInTheWay& obstacle) {
      withoutCheckpoints.insert(static_cast<uint32_t>(obstacle.source));
    }
  }
}

}  // namespace gyre::core
