#include "optimise/memoiser.hpp"

#include <algorithm>

#include "emit/primitive.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

/// Cheap work on fewer takes about as long as the step that would skip it.
constexpr int64_t kFewestSkippedElements = 64;

}  // namespace

void Memoiser::rewriteNodes(RegionId region) {
  const Node* owner = source_.owner(region);
  const bool isBody = owner != nullptr && owner->kind() == OpKind::loop;
  if (isBody) loops_.emplace_back(source_, *owner);

  // Neighbours with the same keys share one memo.
  std::vector<const Node*> run;
  Keys runKeys;
  for (const NodeId id : source_.regions[region].nodes) {
    if (!live_.needs(id)) continue;
    const Node& node = source_.nodes[id];
    const std::optional<Keys> keys = keysOf(node);
    if (keys) {
      for (const Value output : node.outputs) keys_[output] = *keys;
      if (restsOnGuard(node)) guarded_.insert(node.outputs.begin(), node.outputs.end());
    }
    if (!run.empty() && (keys != runKeys || node.op == &kVersioned)) memoise(std::exchange(run, {}), runKeys);
    if (keys && (!run.empty() || isWorthSkipping(node, *keys))) {
      run.push_back(&node);
      runKeys = *keys;
    } else {
      copy(node);
    }
  }
  if (!run.empty()) memoise(run, runKeys);
  if (isBody) loops_.pop_back();
}

std::optional<Memoiser::Keys> Memoiser::keysOf(const Node& node) const {
  if (loops_.empty() || node.hasEffect) return {};
  if (node.op == &kVersioned) return Keys{{node.operands[1]}};
  Values uses = node.uses();
  std::erase_if(uses, [&](Value use) { return !live_.reaches(use); });
  const Values touched = joined(uses, node.outputs);
  if (std::any_of(touched.begin(), touched.end(),
                  [&](Value v) { return source_.type(v).dtype == DType::tape; })) {
    return {};
  }

  Keys keys;
  for (const Value use : uses) {
    const auto found = keys_.find(use);
    const Keys used = found != keys_.end() ? found->second : Keys{{}, loopsAround(use)};
    if (used.outerLoops >= loops_.size()) return {};
    keys.outerLoops = std::max(keys.outerLoops, used.outerLoops);
    keys.counters = joined(std::move(keys.counters), used.counters);
  }
  std::sort(keys.counters.begin(), keys.counters.end(), [](Value a, Value b) { return a.id < b.id; });
  keys.counters.erase(std::unique(keys.counters.begin(), keys.counters.end()), keys.counters.end());
  return keys;
}

size_t Memoiser::loopsAround(Value value) const {
  size_t count = 0;
  while (count < loops_.size() && isMadeIn(source_, value, loops_[count].bodyId())) ++count;
  return count;
}

bool Memoiser::restsOnGuard(const Node& node) const {
  const Values uses = node.uses();
  return node.op == &kGuard ||
         std::any_of(uses.begin(), uses.end(), [&](Value use) { return guarded_.contains(use); });
}

bool Memoiser::isWorthSkipping(const Node& node, const Keys& keys) const {
  if (node.kind() != OpKind::primitive || primitiveOf(node).expensive) return true;
  const auto isLarge = [&](Value value) { return source_.type(value).elements() >= kFewestSkippedElements; };
  const bool worksOnMany =
      isLarge(node.outputs[0]) || (primitiveOf(node).reduce != nullptr && isLarge(node.operands[0]));
  if (worksOnMany && !isPureView(node) && restsOnGuard(node)) return true;
  return !keys.counters.empty() && node.op != &kVersioned && primitiveOf(node).view == nullptr;
}

void Memoiser::copy(const Node& node) {
  emitter_.setOrigin(node.origin);
  rewrite(node);
}

void Memoiser::memoise(const std::vector<const Node*>& nodes, const Keys& keys) {
  Values operands = keys.counters;
  for (size_t depth = 0; depth < keys.outerLoops; ++depth) operands.push_back(loops_[depth].index());
  Values outputs;
  emitter_.beginRegion();
  for (const Node* node : nodes) {
    copy(*node);
    std::copy_if(node->outputs.begin(), node->outputs.end(), std::back_inserter(outputs),
                 [&](Value output) { return live_.needs(output); });
  }
  const RegionId region = emitter_.endRegion(get(outputs));
  set(outputs, emitter_.addRegionNode(OpKind::memo, get(operands), {}, {region}));
}

}  // namespace gyre::core
