#include "optimise/scalariser.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/scalar_loops.hpp"
#include "emit/control.hpp"
#include "emit/primitive.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "optimise/deferred_checks.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kMostElements = 16;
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
  switch (reduction) {
    case Reduction::sum:
      return a + b;
    case Reduction::product:
      return a * b;
    case Reduction::minimum:
      return isBool ? logicalAnd(a, b) : minimum(a, b);
    case Reduction::maximum:
      return isBool ? logicalOr(a, b) : maximum(a, b);
    case Reduction::none:
      break;
  }
  failInternally("a reduction does not say how it combines");
}

/// Decides whether a loop can be taken apart, and finds what in it varies by trip.
class TinyLoop {
 public:
  TinyLoop(const Graph& graph, const Liveness& live, const LoopView& loop)
      : graph_(graph), live_(live), loop_(loop) {
    varying_.insert(loop.body.params.begin(), loop.body.params.end());
    std::vector<size_t> takenApart;
    for (const size_t entry : live.neededState(loop)) {
      const Node* writer = graph.producer(loop.next()[entry]);
      const auto access = writer != nullptr ? affineAccessOf(graph, loop, *writer) : std::nullopt;
      if (access && access->writes && access->stride != 0 && writer->operands[0] == loop.current()[entry]) {
        whole_.insert({loop.current()[entry], loop.next()[entry]});
      } else {
        takenApart.push_back(entry);
      }
    }
    // Only now is it known which vectors stay whole. No other entry can be given one of them.
    fits_ = areTiny(pick(loop.current(), takenApart)) && areTiny(pick(loop.next(), takenApart)) &&
            fits(loop.bodyId()) && hasTensors_ &&
            operations_ <= std::min(kMostOperations, kMostGrowth * nodes_);
  }

  bool fits() const { return fits_; }
  const std::vector<const Node*>& guards() const { return guards_; }
  /// A vector that the loop fills, an entry on each trip, stays as it is.
  bool isWhole(Value value) const { return whole_.contains(value); }
  bool varies(Value value) const { return varying_.contains(value); }

  /// Whether a node is an affine access to a captured vector, or to one that stays whole.
  bool isStream(const Node& node) const {
    const auto access = node.parent == loop_.bodyId() ? affineAccessOf(graph_, loop_, node) : std::nullopt;
    return access && (access->writes ? isWhole(node.outputs[0])
                                     : isWhole(node.operands[0]) || !varies(node.operands[0]));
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
    return type.dtype != DType::tape && type.elements() > 0 && type.elements() <= kMostElements &&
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
    switch (node.loweredKind()) {
      case LoweredKind::primitive:
        return primitiveFits(node);
      case LoweredKind::cond:
        return condFits(node);
      case LoweredKind::loop:
      case LoweredKind::elementLoop:
      case LoweredKind::map:
      case LoweredKind::memo:
        break;
    }
    return false;
  }

  bool condFits(const Node& cond) {
    const int64_t before = operations_;
    const auto sideFits = [&](RegionId side) { return fits(side) && areTiny(graph_.regions[side].results); };
    return areTiny(cond.outputs) && std::all_of(cond.regions.begin(), cond.regions.end(), sideFits) &&
           operations_ - before <= kMostBranchOperations;
  }

  bool primitiveFits(const Node& node) {
    // Work that `recompute` may skip must stay a step of its own.
    if (node.hasEffect || node.op == &kVersioned) return false;
    if (isStream(node)) return true;
    if (!areTiny(node.operands) || !areTiny(node.outputs)) return false;
    if (node.op == &kGuard) {
      guards_.push_back(&node);
      operations_ += graph_.type(node.operands[1]).elements();
      return guards_.size() <= kMostGuards;
    }
    switch (primitiveOf(node).form()) {
      case Form::marker:
      case Form::assembly:
        return true;
      case Form::view:
        return isPureView(node);
      case Form::element:
      case Form::reduction:
        operations_ +=
            std::max(graph_.type(node.outputs[0]).elements(), graph_.type(node.operands[0]).elements());
        return true;
      case Form::step:
        break;
    }
    return stepFits(node);
  }

  /// Only small products, and writes at a constant index, can be written out.
  bool stepFits(const Node& node) {
    const Work work = primitiveOf(node).step(signatureOf(graph_, node));
    if (const auto* product = std::get_if<MatmulWork>(&work)) {
      operations_ += graph_.type(node.outputs[0]).elements() * product->depth;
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
  const LoopView& loop_;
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
  Scalariser(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
             const LoopView& loop, const TinyLoop& analysis)
      : outer_(outer),
        source_(source),
        live_(live),
        emitter_(emitter),
        loop_(loop),
        analysis_(analysis),
        checks_(source, emitter, analysis.guards()),
        reached_(emitter.scalar(DType::boolean, 1)) {}

  void emit() {
    const std::vector<size_t> entries = live_.neededState(loop_);
    std::vector<Terms> state(entries.size());
    Carried carried;
    for (size_t place = 0; place < entries.size(); ++place) {
      const Term initial = outer_.get(loop_.initial()[entries[place]]);
      state[place] = analysis_.isWhole(loop_.current()[entries[place]]) ? Terms{initial} : takeApart(initial);
      carried.add(state[place]);
    }

    LoopBuilder scalars(outer_.get(loop_.limit()), {carried, checks_.carried()});
    elements_[loop_.index()] = {scalars.index()};
    for (size_t place = 0; place < entries.size(); ++place)
      elements_[loop_.current()[entries[place]]] = state[place];
    rewriteRegion(loop_.bodyId());
    Term goesOn = elementsOf(loop_.goesOn())[0];
    for (size_t place = 0; place < entries.size(); ++place)
      state[place] = elementsOf(loop_.next()[entries[place]]);
    // Garbage might never meet the condition.
    if (!loop_.isBounded()) goesOn = logicalAnd(goesOn, checks_.noneFailed());

    setOutput(loop_.tripsMade(), {scalars.end(goesOn, loop_.node.attrs)});
    for (size_t place = 0; place < entries.size(); ++place)
      setOutput(loop_.last()[entries[place]], state[place]);
  }

 private:
  void setOutput(Value output, Terms parts) {
    if (parts.size() > 1) {
      for (Term& term : parts) term = reshape(term, {1});
      parts = {concat(parts, 0)};
    }
    outer_.set(output, checks_.checked(reshape(parts[0], source_.type(output).shape)));
  }

  static Terms takeApart(Term whole) {
    if (whole.rank() == 0) return {whole};
    const Term flat = reshape(whole, {whole.shape().elements()});
    Terms entries;
    for (int64_t entry = 0; entry < flat.shape()[0].value(); ++entry)
      entries.push_back(reshape(slice(flat, 0, entry, 1), {}));
    return entries;
  }

  Terms elementsOf(Value value) {
    return analysis_.varies(value) ? elements_.at(value) : takeApart(outer_.get(value));
  }

  void rewriteRegion(RegionId region) {
    for (const NodeId id : source_.regions[region].nodes) {
      if (!live_.needs(id)) continue;
      const Node& node = source_.nodes[id];
      emitter_.setOrigin(node.origin);
      if (analysis_.isInvariant(node) && isMarker(node)) {
        outer_.set(node.outputs[0], outer_.get(node.operands[0]));
      } else if (analysis_.isInvariant(node)) {
        outer_.rewrite(node);
      } else if (node.kind() == OpKind::cond) {
        select(node);
      } else {
        elements_[node.outputs[0]] = compute(node);
      }
    }
    emitter_.setOrigin(loop_.node.origin);
  }

  void select(const Node& cond) {
    const std::vector<size_t> needed = live_.neededOutputs(cond);
    const Term pred = elementsOf(cond.operands[0])[0];
    // Gives the elements of one needed result after another.
    const auto side = [&](size_t index, Term isTaken) {
      const Term outer = std::exchange(reached_, logicalAnd(reached_, isTaken));
      rewriteRegion(cond.regions[index]);
      reached_ = outer;
      Terms all;
      for (const Value result : pick(source_.regions[cond.regions[index]].results, needed))
        all = joined(std::move(all), elementsOf(result));
      return all;
    };
    const Terms first = side(0, pred);
    const Terms second = side(1, logicalNot(pred));
    size_t next = 0;
    for (const Value output : pick(cond.outputs, needed)) {
      for (int64_t left = source_.type(output).elements(); left > 0; --left, ++next) {
        elements_[output].push_back(where(pred, first[next], second[next]));
      }
    }
  }

  Terms compute(const Node& node) {
    const Primitive& primitive = primitiveOf(node);
    if (analysis_.isStream(node)) {
      Terms operands{analysis_.varies(node.operands[0]) ? elements_.at(node.operands[0])[0]
                                                        : outer_.get(node.operands[0])};
      for (const Value operand : part(node.operands, 1)) operands.push_back(elementsOf(operand)[0]);
      return {emitter_.emit(primitive, operands, node.attrs)};
    }
    const Signature use = signatureOf(source_, node);
    std::vector<Terms> operands;
    for (const Value operand : node.operands) operands.push_back(elementsOf(operand));
    if (node.op == &kGuard) {
      for (size_t entry = 0; entry < operands[1].size(); ++entry)
        checks_.note(node, logicalAnd(reached_, logicalNot(operands[1][entry])), operands[2][entry]);
      return operands[0];
    }
    switch (primitive.form()) {
      case Form::marker:
        return operands[0];
      case Form::element:
        return elementwise(primitive, use, operands);
      case Form::reduction:
        return reduce(primitive.reduce(use), use.operands[0].shape, operands[0]);
      case Form::assembly:
        return assemble(primitive.assemble(use), use, operands);
      case Form::view: {
        Layout layout;
        primitive.view(use, {use.operands[0].shape.strides()}, layout);
        return pick(operands[0], placesOf(use.result.shape, layout));
      }
      case Form::step:
        break;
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
  const LoopView& loop_;
  const TinyLoop& analysis_;
  DeferredChecks checks_;
  Term reached_;  ///< whether the branches around the work being rewritten are taken
  std::unordered_map<Value, Terms> elements_;
};

}  // namespace

bool scalariseLoop(Rewriter& outer, const Graph& source, const Liveness& live, Emitter& emitter,
                   const LoopView& loop) {
  const TinyLoop analysis(source, live, loop);
  if (analysis.fits()) Scalariser(outer, source, live, emitter, loop, analysis).emit();
  return analysis.fits();
}

}  // namespace gyre::core
