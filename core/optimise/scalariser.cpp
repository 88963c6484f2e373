#include "optimise/scalariser.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/scalar_loops.hpp"
#include "emit/primitive.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "optimise/deferred_checks.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kMostEntries = 16;
/// Past this many scalar operations for each node, whole tensors are quicker.
constexpr int64_t kMostGrowth = 8;
constexpr int64_t kMostOperations = 2000;
/// Both sides of a branch are computed, so they must be short.
constexpr int64_t kMostBranchOperations = 48;
/// Each output of the loop is checked against each guard.
constexpr size_t kMostGuards = 16;

bool isMarker(const Node& node) { return primitiveOf(node).marker || node.op == &kVersioned; }

/// Where each entry of a shape lies in a layout, in row-major order.
std::vector<size_t> placesOf(const Shape& shape, const Layout& layout) {
  std::vector<size_t> places;
  for (int64_t entry = 0; entry < shape.elements().value(); ++entry) {
    int64_t place = layout.offset;
    int64_t rest = entry;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis].value()) {
      place += rest % shape[axis].value() * layout.strides[axis];
    }
    places.push_back(static_cast<size_t>(place));
  }
  return places;
}

Layout broadcastLayout(const Shape& from, const Shape& to) {
  Layout layout{std::vector<int64_t>(to.size() - from.size(), 0)};
  const std::vector<int64_t> strides = from.strides();
  for (size_t axis = 0; axis < from.size(); ++axis)
    layout.strides.push_back(from[axis] == 1 ? 0 : strides[axis]);
  return layout;
}

Term combine(Reduction reduction, Term a, Term b) {
  const bool isBool = a.dtype() == DType::boolean;
  if (reduction == Reduction::sum) return a + b;
  if (reduction == Reduction::product) return a * b;
  if (reduction == Reduction::minimum) return isBool ? logicalAnd(a, b) : minimum(a, b);
  return isBool ? logicalOr(a, b) : maximum(a, b);
}

/// Decides whether a loop can be taken apart, and finds what in it varies by trip.
class Survey {
 public:
  Survey(const Graph& graph, const Liveness& live, const Node& loop)
      : graph_(graph), live_(live), loop_(loop) {
    const Region& body = graph.regions[loop.regions[0]];
    varying_.insert(body.params.begin(), body.params.end());
    std::vector<size_t> takenApart;
    for (const size_t entry : live.neededEntries(loop)) {
      const Node* writer = graph.producer(body.results[entry]);
      const Walk walk = writer != nullptr ? walkOf(graph, loop, *writer).value_or(Walk{}) : Walk{};
      if (walk.writes && walk.step != 0 && writer->operands[0] == body.params[entry]) {
        whole_.insert({body.params[entry], body.results[entry]});
      } else {
        takenApart.push_back(entry);
      }
    }
    // Only now is it known which vectors stay whole. No other entry can be given one of them.
    fits_ = areTiny(pick(body.params, takenApart)) && areTiny(pick(body.results, takenApart)) &&
            fits(loop.regions[0]) && hasTensors_ &&
            operations_ <= std::min(kMostOperations, kMostGrowth * nodes_);
  }

  bool fits() const { return fits_; }
  const std::vector<const Node*>& guards() const { return guards_; }
  /// A vector that the loop fills, an entry on each trip, stays as it is.
  bool isWhole(Value value) const { return whole_.contains(value); }
  bool varies(Value value) const { return varying_.contains(value); }

  /// Whether a node walks along a captured vector, or one that stays whole.
  bool walks(const Node& node) const {
    const auto walk = node.parent == loop_.regions[0] ? walkOf(graph_, loop_, node) : std::nullopt;
    return walk &&
           (walk->writes ? isWhole(node.outputs[0]) : isWhole(node.operands[0]) || !varies(node.operands[0]));
  }

  bool isInvariant(const Node& node) const {
    return node.kind() == OpKind::primitive && !node.mayFail && !node.hasEffect &&
           (isMarker(node) || !primitiveOf(node).pinned) &&
           std::none_of(node.operands.begin(), node.operands.end(),
                        [&](Value operand) { return varies(operand); });
  }

 private:
  bool isTiny(Value value) {
    const Type& type = graph_.type(value);
    hasTensors_ |= type.rank() > 0;
    return type.dtype != DType::tape && type.elements() > 0 && type.elements() <= kMostEntries &&
           !isWhole(value);
  }

  bool areTiny(const Values& values) {
    return std::all_of(values.begin(), values.end(),
                       [&](Value value) { return !live_.reaches(value) || isTiny(value); });
  }

  bool fits(RegionId region) {
    for (const NodeId id : graph_.regions[region].nodes) {
      const Node& node = graph_.nodes[id];
      if (!live_.needs(id) || isInvariant(node)) continue;
      if (!fits(node)) return false;
      varying_.insert(node.outputs.begin(), node.outputs.end());
      ++nodes_;
    }
    return true;
  }

  bool fits(const Node& node) {
    if (node.kind() == OpKind::cond) {
      const int64_t before = operations_;
      return areTiny(node.outputs) &&
             std::all_of(
                 node.regions.begin(), node.regions.end(),
                 [&](RegionId side) { return fits(side) && areTiny(graph_.regions[side].results); }) &&
             operations_ - before <= kMostBranchOperations;
    }
    // Work that `recompute` may skip must stay a step of its own.
    if (node.kind() != OpKind::primitive || node.hasEffect || node.op == &kVersioned) return false;
    if (walks(node)) return true;
    if (!areTiny(node.operands) || !areTiny(node.outputs)) return false;
    const Primitive& primitive = primitiveOf(node);
    const int64_t entries = graph_.type(node.outputs[0]).elements();
    if (node.op == &kGuard) {
      guards_.push_back(&node);
      operations_ += graph_.type(node.operands[1]).elements();
      return guards_.size() <= kMostGuards;
    }
    if (isMarker(node) || isPureView(node) || primitive.assemble != nullptr) return true;
    if (primitive.element != nullptr || primitive.reduce != nullptr) {
      operations_ += std::max(entries, graph_.type(node.operands[0]).elements());
      return true;
    }
    const Work work = primitive.step(signatureOf(graph_, node));
    if (const auto* product = std::get_if<MatmulWork>(&work)) {
      operations_ += entries * product->depth;
      return product->batch.shape.empty();
    }
    const auto* scatter = std::get_if<ScatterWork>(&work);
    const Tensor* index = scatter != nullptr ? graph_.constant(node.operands[1]) : nullptr;
    if (index == nullptr || index->type().rank() != 0 || !scatter->batch.shape.empty()) return false;
    const auto start = static_cast<int64_t>(index->view().at(0).real());
    return start >= 0 && start + scatter->window <= scatter->length;
  }

  const Graph& graph_;
  const Liveness& live_;
  const Node& loop_;
  std::unordered_set<Value> varying_;
  std::unordered_set<Value> whole_;
  std::vector<const Node*> guards_;
  int64_t nodes_ = 0;
  int64_t operations_ = 0;
  bool hasTensors_ = false;
  bool fits_ = false;
};

/// Invariants are copied whole, and the Emitter moves them and the taking of their entries out of the loop.
class Scalariser {
 public:
  Scalariser(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter, const Node& loop,
             const Survey& survey)
      : outer_(outer),
        source_(source),
        live_(live),
        emitter_(emitter),
        loop_(loop),
        survey_(survey),
        checks_(source, emitter, survey.guards()),
        reached_(emitter.scalar(DType::boolean, 1)) {}

  void emit() {
    const Region& body = source_.regions[loop_.regions[0]];
    const std::vector<size_t> entries = joined({0}, live_.neededEntries(loop_));
    Terms operands;
    std::vector<size_t> counts;
    for (const size_t entry : entries) {
      const Term initial = outer_.get(loop_.operands[entry]);
      const Terms parts = survey_.isWhole(body.params[entry]) ? Terms{initial} : takeApart(initial);
      operands.insert(operands.end(), parts.begin(), parts.end());
      counts.push_back(parts.size());
    }
    const size_t firstCheck = operands.size();
    operands = joined(std::move(operands), checks_.state);
    const Terms params = emitter_.beginLoop(operands);
    checks_.state = part(params, firstCheck);
    for (size_t place = 0, first = 0; place < entries.size(); first += counts[place++]) {
      entries_[body.params[entries[place]]] = part(params, first, counts[place]);
    }
    Terms results = rewriteRegion(loop_.regions[0], entries);
    // Garbage might never meet the condition.
    if (!loop_.attrs.flag("bounded")) results[0] = logicalAnd(results[0], checks_.noneFailed());
    const Terms outputs = emitter_.endLoop(operands, joined(results, checks_.state), loop_.attrs);
    checks_.state = part(outputs, firstCheck);
    for (size_t place = 0, first = 0; place < entries.size(); first += counts[place++]) {
      const Value output = loop_.outputs[entries[place]];
      Terms parts = part(outputs, first, counts[place]);
      if (parts.size() > 1) {
        for (Term& term : parts) term = reshape(term, {1});
        parts = {concat(parts, 0)};
      }
      outer_.set(output, checks_.checked(reshape(parts[0], source_.type(output).shape)));
    }
  }

 private:
  static Terms takeApart(Term whole) {
    if (whole.rank() == 0) return {whole};
    const Term flat = reshape(whole, {whole.shape().elements()});
    Terms entries;
    for (int64_t entry = 0; entry < flat.shape()[0].value(); ++entry)
      entries.push_back(reshape(slice(flat, 0, entry, 1), {}));
    return entries;
  }

  Terms entriesOf(Value value) {
    return survey_.varies(value) ? entries_.at(value) : takeApart(outer_.get(value));
  }

  /// Gives the entries of those results, one result after another.
  Terms rewriteRegion(RegionId region, const std::vector<size_t>& results) {
    for (const NodeId id : source_.regions[region].nodes) {
      if (!live_.needs(id)) continue;
      const Node& node = source_.nodes[id];
      emitter_.setOrigin(node.origin);
      if (survey_.isInvariant(node)) {
        isMarker(node) ? outer_.set(node.outputs[0], outer_.get(node.operands[0])) : outer_.rewrite(node);
      } else if (node.kind() == OpKind::cond) {
        select(node);
      } else {
        entries_[node.outputs[0]] = compute(node);
      }
    }
    emitter_.setOrigin(loop_.origin);
    Terms all;
    for (const Value result : pick(source_.regions[region].results, results))
      all = joined(std::move(all), entriesOf(result));
    return all;
  }

  void select(const Node& cond) {
    const std::vector<size_t> needed = live_.neededEntries(cond);
    const Term pred = entriesOf(cond.operands[0])[0];
    const auto side = [&](size_t index, Term isTaken) {
      const Term outer = std::exchange(reached_, logicalAnd(reached_, isTaken));
      Terms results = rewriteRegion(cond.regions[index], needed);
      reached_ = outer;
      return results;
    };
    const Terms first = side(0, pred);
    const Terms second = side(1, logicalNot(pred));
    size_t next = 0;
    for (const Value output : pick(cond.outputs, needed)) {
      for (int64_t left = source_.type(output).elements(); left > 0; --left, ++next) {
        entries_[output].push_back(where(pred, first[next], second[next]));
      }
    }
  }

  Terms compute(const Node& node) {
    const Primitive& primitive = primitiveOf(node);
    if (survey_.walks(node)) {
      Terms operands{survey_.varies(node.operands[0]) ? entries_.at(node.operands[0])[0]
                                                      : outer_.get(node.operands[0])};
      for (const Value operand : part(node.operands, 1)) operands.push_back(entriesOf(operand)[0]);
      return {emitter_.emit(primitive, operands, node.attrs)};
    }
    const Signature use = signatureOf(source_, node);
    std::vector<Terms> operands;
    for (const Value operand : node.operands) operands.push_back(entriesOf(operand));
    if (node.op == &kGuard) {
      for (size_t entry = 0; entry < operands[1].size(); ++entry)
        checks_.note(node, logicalAnd(reached_, logicalNot(operands[1][entry])), operands[2][entry]);
    }
    if (isMarker(node) || node.op == &kGuard) return operands[0];
    if (primitive.element != nullptr) return elementwise(primitive, use, operands);
    if (primitive.reduce != nullptr) return reduce(primitive.reduce(use), use.operands[0].shape, operands[0]);
    if (primitive.assemble != nullptr) return assemble(primitive.assemble(use), use, operands);
    if (primitive.view != nullptr) {
      Layout layout;
      primitive.view(use, {use.operands[0].shape.strides()}, layout);
      return pick(operands[0], placesOf(use.result.shape, layout));
    }
    const Work work = primitive.step(use);
    if (const auto* product = std::get_if<MatmulWork>(&work))
      return multiply(*product, operands[0], operands[1]);
    return scatter(std::get<ScatterWork>(work), operands);
  }

  Terms elementwise(const Primitive& primitive, const Signature& use, std::vector<Terms> operands) {
    const Shape& shape = use.result.shape;
    for (size_t index = 0; index < operands.size(); ++index) {
      operands[index] =
          pick(operands[index], placesOf(shape, broadcastLayout(use.operands[index].shape, shape)));
    }
    Terms results;
    for (size_t entry = 0; entry < operands[0].size(); ++entry) {
      Terms scalars;
      for (const Terms& operand : operands) scalars.push_back(operand[entry]);
      results.push_back(emitter_.emit(primitive, scalars, use.attrs));
    }
    return results;
  }

  static Terms reduce(const ReducedAxes& axes, const Shape& shape, const Terms& terms) {
    Shape kept = shape;
    std::fill(kept.begin() + axes.begin, kept.begin() + axes.end, 1);
    const std::vector<size_t> places = placesOf(shape, broadcastLayout(kept, shape));
    Terms results(static_cast<size_t>(kept.elements().value()));
    for (size_t entry = 0; entry < terms.size(); ++entry) {
      Term& result = results[places[entry]];
      result = result ? combine(axes.reduction, result, terms[entry]) : terms[entry];
    }
    return results;
  }

  Terms assemble(const std::vector<Layout>& windows, const Signature& use,
                 const std::vector<Terms>& operands) {
    Terms results(static_cast<size_t>(use.result.elements()), emitter_.scalar(use.result.dtype, 0));
    for (size_t index = 0; index < operands.size(); ++index) {
      const std::vector<size_t> places = placesOf(use.operands[index].shape, windows[index]);
      for (size_t entry = 0; entry < places.size(); ++entry) results[places[entry]] = operands[index][entry];
    }
    return results;
  }

  static Terms multiply(const MatmulWork& work, const Terms& a, const Terms& b) {
    const Shape shape{work.rows, work.depth, work.columns};
    const Layout left{{work.transposeA ? 1 : work.depth, work.transposeA ? work.rows : 1, 0}};
    const Layout right{{0, work.transposeB ? 1 : work.columns, work.transposeB ? work.depth : 1}};
    Terms products = pick(a, placesOf(shape, left));
    const Terms factors = pick(b, placesOf(shape, right));
    for (size_t entry = 0; entry < products.size(); ++entry)
      products[entry] = products[entry] * factors[entry];
    return reduce({Reduction::sum, 1, 2}, shape, products);
  }

  Terms scatter(const ScatterWork& work, const std::vector<Terms>& operands) const {
    const auto start = static_cast<int64_t>(emitter_.uniformValue(operands[1][0]).value_or(0).real());
    const std::vector<size_t> places =
        placesOf({work.outer, work.window * work.inner}, {{work.length * work.inner, 1}, start * work.inner});
    Terms results = operands[0];
    for (size_t entry = 0; entry < places.size(); ++entry) {
      Term& result = results[places[entry]];
      result = work.add ? result + operands[2][entry] : operands[2][entry];
    }
    return results;
  }

  Rewriter& outer_;
  const Graph& source_;
  const Liveness& live_;
  Emitter& emitter_;
  const Node& loop_;
  const Survey& survey_;
  DeferredChecks checks_;
  Term reached_;  ///< whether the branches around the work being rewritten are taken
  std::unordered_map<Value, Terms> entries_;
};

}  // namespace

bool scalariseLoop(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                   const Node& loop) {
  const Survey survey(source, live, loop);
  if (survey.fits()) Scalariser(outer, source, live, emitter, loop, survey).emit();
  return survey.fits();
}

}  // namespace gyre::core
