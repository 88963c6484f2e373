// Batching of work on pools: reads and writes go to the entries that they name, wherever the lanes have
// moved.
#include <algorithm>

#include "batch/batcher.hpp"
#include "ops/formulas.hpp"
#include "ops/index.hpp"
#include "ops/terms.hpp"
#include "ops/views.hpp"

namespace gyre::core {

const Pooled* Batcher::pooled(Value value) const {
  const auto found = pools_.find(value);
  return found == pools_.end() ? nullptr : &found->second;
}

const Pooled* Batcher::poolBefore(Value value) const {
  const Pooled* earlier = pools_.empty() ? nullptr : pooled(buffers_->before(value));
  return earlier != nullptr && earlier->kind != Pooled::Kind::readOnly ? earlier : nullptr;
}

void Batcher::setPooled(Value value, Pooled pooled) {
  hasTotals_ |= !pooled.starts;
  pools_.insert_or_assign(value, std::move(pooled));
}

Pooled Batcher::asPool(Value value) {
  return pooled(value) != nullptr ? *pooled(value) : asWritablePool(value);
}

Pooled Batcher::asWritablePool(Value value) {
  if (const Pooled* share = pooled(value); share != nullptr && share->kind != Pooled::Kind::readOnly)
    return *share;
  const Type& type = source_.type(value);
  return {Pooled::Kind::own, value, withLaneAxis(value),
          iota(emitter_, lanes_.capacity) * static_cast<double>(type.elements()), Selection(type.shape)};
}

void Batcher::setVersion(Value value, Value earlier, Term pool) {
  const Shape& shape = source_.type(value).shape;
  const Pooled* share = pooled(earlier);
  if (share == nullptr || share->kind == Pooled::Kind::readOnly)
    return set(value, reshape(pool, shape.inserting(0, lanes_.capacity)));
  setPooled(value, {share->kind, share->family, pool, share->starts, Selection(shape)});
}

Term Batcher::poolWith(Value buffer, Value value) {
  const Pooled &target = pools_.at(buffer), *share = pooled(value);
  if (share != nullptr && share->kind == target.kind && share->family == target.family) return share->pool;
  if (target.kind != Pooled::Kind::own) failInternally("a sum over lanes was overwritten by a lane");
  const Term rows = withLaneAxis(value);
  const Selection shares = Selection(source_.type(value).shape).forLanes(lanes_.capacity, target.starts);
  return onLanes([&] { return shares.write(kScatterSet, target.pool, rows, lanes_.count); });
}

// What a branch does may be rare, so it does not count.
bool Batcher::isUsedWhole(Value buffer, RegionId body) const {
  const auto isMuchOfIt = [&](Value value) {
    if (isSmallPartOf(source_.type(value), source_.type(buffer))) return false;
    while (value && value != buffer) {
      const Node* node = source_.producer(value);
      value = node != nullptr && isPureView(*node) ? node->operands[0] : buffers_->before(value);
    }
    return value == buffer;
  };
  const std::vector<NodeId>& nodes = source_.regions[body].nodes;
  return std::any_of(nodes.begin(), nodes.end(), [&](NodeId id) {
    const Node& node = source_.nodes[id];
    if (!live_.needs(id)) return false;
    if (node.kind() == OpKind::loop) return isUsedWhole(buffer, node.regions[0]);
    if (node.kind() != OpKind::primitive || isPureView(node)) return false;
    return std::any_of(node.operands.begin() + (isGather(node) || isScatter(node)), node.operands.end(),
                       isMuchOfIt);
  });
}

bool Batcher::accessPool(const Node& node) {
  if (pools_.empty() || node.outputs.size() != 1 || node.operands.empty()) return false;
  const Value output = node.outputs[0];
  const Value buffer = node.op == &kAdd ? buffers_->before(output) : node.operands[0];
  if (pooled(buffer) == nullptr) return false;
  Pooled share = *pooled(buffer);
  const bool canWrite = share.kind != Pooled::Kind::readOnly;
  Selection selection = share.entries.forLanes(lanes_.capacity, share.starts);
  const auto write = [&](const Primitive& scatter, Term values) {
    setVersion(output, buffer,
               onLanes([&] { return selection.write(scatter, share.pool, values, lanes_.count); }));
  };

  if (renamedBy(&node) && canWrite) {
    setVersion(output, buffer, share.pool);
  } else if (node.op == &kAdd && share.kind == Pooled::Kind::sum) {
    const Value addend = node.operands[node.operands[0] == buffer ? 1 : 0];
    const Shape& shape = source_.type(output).shape;
    if (share.starts) {
      write(kScatterAdd, raiseRank(asOperand(addend), shape.rank() + 1, 1));
    } else {
      setVersion(output, buffer, reshape(reshape(share.pool, shape) + total(addend), share.pool.shape()));
    }
  } else if (isGather(node) || (isScatter(node) && canWrite)) {
    const Term indices = asOperand(node.operands[1]);
    emitter_.withLanes(lanes_.count, lanes_.capacity,
                       [&] { selection.gather(indices, underBatchAxis(node.attrs)); });
    isScatter(node) ? write(primitiveOf(node), asOperand(node.operands[2]))
                    : set(output, onLanes([&] { return selection.read(share.pool, lanes_.count); }));
  } else if (isPureView(node) && node.op != &kBroadcast && share.entries.view(source_, node)) {
    share.kind = Pooled::Kind::readOnly;
    setPooled(output, share);
    if (isBuffer(source_.type(output))) return true;
    set(output, plain(output));
    pools_.erase(output);
  } else {
    return false;
  }
  return true;
}

}  // namespace gyre::core
