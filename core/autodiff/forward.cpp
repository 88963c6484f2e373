// Forward mode: a copy of the computation with tangents beside it.
#include <algorithm>

#include "analysis/dependence.hpp"
#include "autodiff/autodiff.hpp"
#include "emit/primitive.hpp"
#include "emit/rewriter.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

class Linearizer : public Rewriter {
 public:
  Linearizer(const Liveness& live, const Dependence& active, Emitter& emitter)
      : Rewriter(emitter.graph(), live, emitter), active_(active) {}

  Terms tangents(const Values& values) const {
    Terms result;
    for (const Value value : values) {
      const auto found = tangents_.find(value);
      result.push_back(found == tangents_.end() ? Term{} : found->second);
    }
    return result;
  }

  void setTangent(Value value, Term tangent) {
    if (tangent) tangents_[value] = tangent;
  }

  void rewrite(const Node& node) override {
    if (!active_.hasAny(node.outputs)) return Rewriter::rewrite(node);
    if (node.kind() == OpKind::primitive) return rewritePrimitive(node);
    if (node.kind() == OpKind::loop) return rewriteLoop(node);
    rewriteBranches(node);
  }

 private:
  /// The terms of `values`, then the tangents of those whose counterparts in `like` have one.
  Terms withTangents(const Values& values, const Values& like) {
    Terms terms = get(values);
    const Terms known = tangents(values);
    for (size_t index = 0; index < values.size(); ++index) {
      if (!active_.has(like[index])) continue;
      terms.push_back(known[index] ? known[index] : zeros(emitter_, source_.type(values[index])));
    }
    return terms;
  }

  /// The inverse of `withTangents`.
  void setWithTangents(const Values& values, const Terms& terms) {
    set(values, terms);
    size_t next = values.size();
    for (const Value value : values) {
      if (active_.has(value)) setTangent(value, terms[next++]);
    }
  }

  void rewritePrimitive(const Node& node) {
    Rewriter::rewrite(node);
    const Terms given = tangents(node.operands);
    if (std::none_of(given.begin(), given.end(), [](const Term& term) { return static_cast<bool>(term); }))
      return;
    const Primitive& primitive = primitiveOf(node);
    const Application use{emitter_, primitive, get(node.operands), node.attrs};
    const Terms found = primitive.jvpAll(use, get(node.outputs), given);
    for (size_t index = 0; index < found.size(); ++index)
      setTangent(node.outputs[index], found[index].strong());
  }

  void rewriteLoop(const Node& node) {
    const std::vector<size_t> entries = joined({0}, live_.neededEntries(node));
    const Values params = pick(regionOf(node).params, entries);
    const Terms operands = withTangents(pick(node.operands, entries), params);
    setWithTangents(params, emitter_.beginLoop(operands));
    rewriteRegion(node.regions[0], {});
    const Terms results = withTangents(pick(regionOf(node).results, entries), params);
    setWithTangents(pick(node.outputs, entries), emitter_.endLoop(operands, results, node.attrs));
  }

  /// A cond or a map.
  void rewriteBranches(const Node& node) {
    const std::vector<size_t> entries = live_.neededEntries(node);
    const Values outputs = pick(node.outputs, entries);
    const std::vector<size_t> mapped = live_.neededParams(node);
    const Values params = pick(regionOf(node).params, mapped);
    const bool isMap = node.kind() == OpKind::map;
    const Terms operands = isMap ? withTangents(pick(node.operands, mapped), params) : get(node.operands);
    std::vector<Type> paramTypes = isMap ? typesOf(operands) : std::vector<Type>{};
    for (Type& type : paramTypes) type.shape = type.shape.without(0);

    std::vector<RegionId> regions;
    for (const RegionId region : node.regions) {
      setWithTangents(params, emitter_.beginRegion(node.kind(), paramTypes));
      rewriteRegion(region, {});
      regions.push_back(
          emitter_.endRegion(withTangents(pick(source_.regions[region].results, entries), outputs)));
    }
    setWithTangents(outputs, emitter_.addRegionNode(node.kind(), operands, node.attrs, regions));
  }

  const Dependence& active_;
  std::unordered_map<Value, Term> tangents_;
};

}  // namespace

Terms pushForward(Emitter& emitter, RegionId region, const Terms& primals, const Terms& tangents) {
  const Graph& graph = emitter.graph();
  const Region& body = graph.regions[region];
  Values seeds;
  for (size_t index = 0; index < tangents.size(); ++index) {
    if (tangents[index]) seeds.push_back(body.params[index]);
  }
  const Liveness live = Liveness::ofRegion(graph, region);
  const Dependence active(graph, Dependence::Kind::tangents, seeds, body.nodes);
  Linearizer linearizer(live, active, emitter);
  for (size_t index = 0; index < primals.size(); ++index) {
    linearizer.set(body.params[index], primals[index].strong());
    linearizer.setTangent(body.params[index], tangents[index].strong());
  }
  linearizer.rewriteRegion(region, {});
  return joined(linearizer.get(body.results), linearizer.tangents(body.results));
}

}  // namespace gyre::core
