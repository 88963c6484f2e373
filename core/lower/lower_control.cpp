// Lowering of loops and branches. All three loops become the one `loop`, which tests after each trip: a
// whileLoop's condition is lowered before it and after its body, and a scan reads and writes rows by index.
#include <cmath>

#include "base/lists.hpp"
#include "lower/lowering.hpp"
#include "ops/expand.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "record/type_rules.hpp"

namespace gyre::core {

class Lowering::LoopLowering {
 public:
  LoopLowering(Lowering& outer, const Node& node)
      : outer_(outer), emitter_(outer.emitter_), node_(node), places_(stateOf(node)) {
    for (size_t index = 0; index < places_.count; ++index) {
      state_.push_back(castExactly(outer.get(node.operands[places_.firstOperand + index]),
                                   outer.source_.type(node.outputs[index]).dtype,
                                   pathOf(node.attrs, index, "state")));
    }
    if (node.attrs.has("checkpoints")) attrs_.setSize("checkpoints", node.attrs.size("checkpoints"));
  }

  void lowerFor() {
    LoopBuilder loop = beginBounded(castExactly(outer_.get(node_.operands[0]), DType::int32, "the count"));
    runBody(joined({loop.index()}, state_));
    end(loop, emitter_.scalar(DType::boolean, 1));
    outer_.set(node_.outputs, state_);
  }

  void lowerScan() {
    const Terms xs = outer_.get(part(node_.operands, places_.count));
    const Size length = scanLength(node_, givenLength(), typesOf(xs));
    if (length > INT32_MAX)
      fail(ErrorCode::limit, "scan: ", length, " trips are past the limit of ", INT32_MAX);
    checkSizes("scan", {length});
    const auto trips = static_cast<double>(length.value());
    LoopBuilder loop = beginBounded(emitter_.scalar(DType::int32, trips));
    Term index = loop.index();
    if (node_.attrs.flag("reverse")) index = emitter_.scalar(DType::int32, trips - 1) - index;
    Terms params = state_;
    for (const Term& x : xs) params.push_back(takeRows(x, index));
    const Terms rows = runBody(params);
    Terms ys(rows.size());
    for (size_t place = 0; place < rows.size(); ++place) {
      const Type stacked{rows[place].dtype(), rows[place].shape().inserting(0, length)};
      checkSizes("scan", stacked.shape);
      carryFromZeros(loop, ys[place], stacked);
      ys[place] = putRows(ys[place], index, rows[place].strong());
    }
    end(loop, emitter_.scalar(DType::boolean, 1));
    outer_.set(node_.outputs, joined(state_, ys));
  }

  void lowerWhile() {
    const Term entering = condition();
    const Term most = maxTrips();
    LoopBuilder loop = most ? beginBounded(where(entering, most, emitter_.scalar(DType::int32, 0)))
                            : begin(cast(entering, DType::int32));
    const Terms rows = runBody(state_);
    Terms tapes(rows.size());
    for (size_t place = 0; place < rows.size(); ++place) {
      carryFromZeros(loop, tapes[place], {DType::tape, {}});
      tapes[place] = emitter_.emit(kAddToTape, {tapes[place], loop.index(), rows[place]},
                                   Attrs().setFlag("collects", true));
      outer_.collectedRows_[node_.outputs[places_.count + place]] = rows[place].strong().type();
    }
    const Term holds = condition();

    // A bound past the int32 index is counted to by a float64 in the state.
    Term goesOn = holds;
    Term tripsSoFar;
    const std::optional<double> longBound = most ? std::nullopt : longMaxTrips();
    if (longBound) {
      carryFromZeros(loop, tripsSoFar, {DType::float64, {}});
      tripsSoFar = tripsSoFar + 1;
      goesOn = logicalAnd(holds, less(tripsSoFar, emitter_.scalar(DType::float64, *longBound)));
    }
    Term stillHolds;
    if (most || longBound) {
      loop.carryAlso(stillHolds, holds.type(), [&] { return entering; });
      stillHolds = holds;
    }
    end(loop, goesOn);
    if (stillHolds) {
      const bool isNumber = node_.attrs.values().empty();
      require(logicalNot(stillHolds), ErrorCode::limit,
              text("the condition still holds after as many trips as maxTrips",
                   isNumber ? text(" = ", node_.attrs.number("maxTrips")) : "", " allows"));
    }
    outer_.set(node_.outputs, joined(state_, tapes));
  }

 private:
  Term condition() { return outer_.lowerRegion(node_.regions[0], state_)[0]; }

  std::optional<Size> givenLength() const {
    const Values computed = node_.attrs.values();
    if (!node_.attrs.has("length")) return {};
    return toSize("scan", "length",
                  computed.empty() ? node_.attrs.number("length") : outer_.numberOf(outer_.get(computed[0])));
  }

  /// Nothing if there is no bound that the counter can hold.
  Term maxTrips() const {
    const Values computed = node_.attrs.values();
    if (!computed.empty()) return castExactly(outer_.get(computed[0]), DType::int32, "maxTrips");
    const double most = node_.attrs.number("maxTrips", INFINITY);
    return most > INT32_MAX ? Term{} : emitter_.scalar(DType::int32, most);
  }

  /// Nothing if no run could reach it.
  std::optional<double> longMaxTrips() const {
    constexpr double kNeverReached = 0x1p53;
    const double most = node_.attrs.number("maxTrips", INFINITY);
    return most < kNeverReached ? std::optional(most) : std::nullopt;
  }

  LoopBuilder beginBounded(Term limit) {
    isBounded_ = true;
    return begin(limit);
  }

  LoopBuilder begin(Term limit) {
    outer_.loops_.push_back(&node_);
    return {limit, {state_, outer_.carriedBy(node_)}};
  }

  void carryFromZeros(LoopBuilder& loop, Term& term, const Type& type) {
    loop.carryAlso(term, type, [this, type] { return zeros(emitter_, type); });
  }

  /// Advances the state, and gives the rows.
  Terms runBody(const Terms& params) {
    const Terms results = outer_.lowerRegion(node_.regions.back(), params);
    for (size_t index = 0; index < places_.count; ++index) {
      checkState(node_, index, state_[index].type(), results[index].type());
      state_[index] = castExactly(results[index], state_[index].dtype(), "the next state");
    }
    return part(results, places_.count);
  }

  void end(LoopBuilder& loop, Term goesOn) {
    outer_.loops_.pop_back();
    const Term tripsMade = loop.end(goesOn, attrs_.setFlag("bounded", isBounded_));
    // A loop that cannot end is not dead code, even though nothing rests on it.
    if (!isBounded_ && (loop.changedNothing() || emitter_.uniformValue(goesOn).value_or(0) != 0.0)) {
      require(less(tripsMade, emitter_.scalar(DType::int32, 1)), ErrorCode::limit, "an endless loop ended");
    }
  }

  Lowering& outer_;
  Emitter& emitter_;
  const Node& node_;
  StatePlaces places_;
  Attrs attrs_;
  bool isBounded_ = false;
  Terms state_;
};

void Lowering::lowerWhile(const Node& node) { LoopLowering(*this, node).lowerWhile(); }

void Lowering::lowerFor(const Node& node) { LoopLowering(*this, node).lowerFor(); }

void Lowering::lowerScan(const Node& node) { LoopLowering(*this, node).lowerScan(); }

void Lowering::lowerCond(const Node& node) {
  const Carried variables = carriedBy(node);
  const Terms before = variables.get();
  Terms results;
  const Carried outputs{results, variables};
  std::vector<Type> firstTypes;
  const auto side = [&](size_t index) {
    variables.set(before);
    results = lowerRegion(node.regions[index], {});
    for (size_t place = 0; place < results.size(); ++place) {
      results[place] =
          castExactly(results[place], source_.type(node.outputs[place]).dtype, "a result").strong();
      if (index == 1) unifyBranches(node, place, firstTypes[place], results[place].type());
    }
    firstTypes = typesOf(results);
    return outputs.get();
  };
  outputs.set(emitter_.branch(
      get(node.operands[0]), [&] { return side(0); }, [&] { return side(1); }));
  set(node.outputs, results);
}

}  // namespace gyre::core
