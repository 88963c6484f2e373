#include "emit/rewriter.hpp"

#include "base/error.hpp"
#include "emit/primitive.hpp"

namespace gyre::core {

Term Rewriter::get(Value value) {
  if (!value) return {};
  const auto found = terms_.find(value);
  if (found != terms_.end()) return found->second;
  if (&source_ == &emitter_.graph()) return emitter_.term(value);
  if (source_.constant(value) == nullptr) failInternally("a value was used before it was rewritten");
  return emitter_.constant(source_.producer(value)->data);
}

Terms Rewriter::get(const Values& values) {
  Terms terms;
  terms.reserve(values.size());
  for (const Value value : values) terms.push_back(get(value));
  return terms;
}

void Rewriter::set(const Values& values, const Terms& terms) {
  for (size_t index = 0; index < values.size(); ++index) set(values[index], terms[index]);
}

void Rewriter::rewriteNodes(RegionId region) {
  for (const NodeId id : source_.regions[region].nodes) {
    if (!live_.needs(id)) continue;
    emitter_.setOrigin(source_.nodes[id].origin);
    rewrite(source_.nodes[id]);
  }
}

Terms Rewriter::rewriteRegion(RegionId region, const std::vector<size_t>& entries) {
  const char* origin = emitter_.origin();
  rewriteNodes(region);
  emitter_.setOrigin(origin);
  return get(pick(source_.regions[region].results, entries));
}

void Rewriter::rewrite(const Node& node) {
  if (node.kind() == OpKind::primitive) {
    set(node.outputs,
        emitter_.emitAllOnLanes(primitiveOf(node), get(node.operands), node.attrs, get(node.lanes)));
  } else if (isLoop(node)) {
    copyLoop(node);
  } else {
    copyWithRegions(node);
  }
}

void Rewriter::copyLoop(const Node& node) {
  const std::vector<size_t> entries = joined({0}, live_.neededEntries(node));
  const Values params = pick(regionOf(node).params, entries);
  std::vector<Type> types;
  for (const Value param : params) types.push_back(source_.type(param));
  set(params, emitter_.beginRegion(node.kind(), types));
  const RegionId body = emitter_.endRegion(rewriteRegion(node.regions[0], entries));
  set(pick(node.outputs, entries), emitter_.addRegionNode(node.kind(), get(pick(node.operands, entries)),
                                                          node.attrs, {body}, get(node.lanes)));
}

void Rewriter::copyWithRegions(const Node& node) {
  const std::vector<size_t> entries = live_.neededEntries(node);
  Terms operands = node.kind() == OpKind::map ? Terms{} : get(node.operands);
  std::vector<RegionId> regions;
  for (const RegionId region : node.regions) {
    emitter_.beginRegion(node.kind(), {});
    const Values& params = source_.regions[region].params;
    for (size_t index = 0; index < params.size(); ++index) {
      if (!live_.needs(params[index])) continue;
      operands.push_back(get(node.operands[index]));
      set(params[index], emitter_.addParam(source_.type(params[index])));
    }
    regions.push_back(emitter_.endRegion(rewriteRegion(region, entries)));
  }
  set(pick(node.outputs, entries), emitter_.addRegionNode(node.kind(), operands, node.attrs, regions));
}

}  // namespace gyre::core
