// Lowering of loops and branches. All three loops become the one `loop`, which tests after each trip: a
// whileLoop's condition is lowered before it and after its body, and a scan reads and writes rows by index.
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
      : outer_(outer),
        emitter_(outer.emitter_),
        node_(node),
        layout_(stateOf(node)),
        variables_(outer.writtenIn(node)) {
    for (size_t index = 0; index < layout_.count; ++index) {
      state_.push_back(castExactly(outer.get(node.operands[layout_.firstOperand + index]),
                                   outer.source_.type(node.outputs[index]).dtype,
                                   pathOf(node.attrs, index, "state")));
    }
    if (node.attrs.has("checkpoints")) attrs_.setSize("checkpoints", node.attrs.size("checkpoints"));
  }

  void lowerFor() {
    const Term index = begin(castExactly(outer_.get(node_.operands[0]), DType::int32, "the count"), true);
    runBody(joined({index}, state_));
    outer_.set(node_.outputs, end(emitter_.scalar(DType::boolean, 1)));
  }

  void lowerScan() {
    const Terms xs = outer_.get(part(node_.operands, layout_.count));
    const Size length = scanLength(node_, givenLength(), typesOf(xs));
    if (length > INT32_MAX)
      fail(ErrorCode::limit, "scan: ", length, " trips are past the limit of ", INT32_MAX);
    checkSizes("scan", {length});
    const auto trips = static_cast<double>(length.value());
    Term index = begin(emitter_.scalar(DType::int32, trips), true);
    if (node_.attrs.flag("reverse")) index = emitter_.scalar(DType::int32, trips - 1) - index;
    Terms params = state_;
    for (const Term& x : xs) params.push_back(takeRows(x, index));
    for (const Term& y : runBody(params)) {
      const Type ys{y.dtype(), y.shape().inserting(0, length)};
      checkSizes("scan", ys.shape);
      extras_.push_back(putRows(emitter_.addParam(ys), index, y.strong()));
    }
    outer_.set(node_.outputs, end(emitter_.scalar(DType::boolean, 1)));
  }

  void lowerWhile() {
    const Term entering = outer_.lowerRegion(node_.regions[0], state_)[0];
    const Term most = maxTrips();
    const Term index =
        begin(most ? where(entering, most, emitter_.scalar(DType::int32, 0)) : cast(entering, DType::int32),
              static_cast<bool>(most));
    const Terms rows = runBody(state_);
    for (size_t row = 0; row < rows.size(); ++row) {
      extras_.push_back(emitter_.emit(kAddToTape, {emitter_.addParam({DType::tape, {}}), index, rows[row]},
                                      Attrs().setFlag("collects", true)));
      outer_.collectedRows_[node_.outputs[layout_.count + row]] = rows[row].strong().type();
    }
    const Term go = outer_.lowerRegion(node_.regions[0], state_)[0];
    const Term allowed = most ? Term{} : isWithinLongLimit();
    if (most || allowed) {
      emitter_.addParam(go.type());
      extras_.push_back(go);
    }
    const Terms outputs = end(allowed ? logicalAnd(go, allowed) : go, most || allowed ? entering : Term{});
    if (most || allowed) {
      const bool isNumber = node_.attrs.values().empty();
      require(logicalNot(outputs.back()), ErrorCode::limit,
              text("the condition still holds after as many trips as maxTrips",
                   isNumber ? text(" = ", node_.attrs.number("maxTrips")) : "", " allows"));
    }
    outer_.set(node_.outputs, outputs);
  }

 private:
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
    const double most = node_.attrs.number("maxTrips", INT32_MAX + 1.0);
    return most > INT32_MAX ? Term{} : emitter_.scalar(DType::int32, most);
  }

  /// Whether `maxTrips` allows another trip, if it is a bound that only a float64 in the state can count to.
  Term isWithinLongLimit() {
    constexpr double kNeverReached = 0x1p53;
    const double most = node_.attrs.number("maxTrips", kNeverReached);
    if (most >= kNeverReached) return {};
    extras_.push_back(emitter_.addParam({DType::float64, {}}) + 1);
    return less(extras_.back(), emitter_.scalar(DType::float64, most));
  }

  /// Gives the trip's index.
  Term begin(Term limit, bool bounded) {
    attrs_.setFlag("bounded", bounded);
    operands_ = joined(joined({limit}, state_), outer_.carry(variables_));
    Terms params = emitter_.beginLoop(operands_);
    outer_.restore(variables_, params);
    outer_.loops_.push_back(&node_);
    state_ = part(params, 1);
    return params[0];
  }

  /// Advances the state, and gives the rows.
  Terms runBody(const Terms& params) {
    const Terms results = outer_.lowerRegion(node_.regions.back(), params);
    for (size_t index = 0; index < layout_.count; ++index) {
      checkState(node_, index, state_[index].type(), results[index].type());
      state_[index] = castExactly(results[index], state_[index].dtype(), "the next state");
    }
    return part(results, layout_.count);
  }

  /// Gives the state, then the extras. Those start as zeros, except that the last may start as `lastExtra`.
  Terms end(Term go, Term lastExtra = {}) {
    outer_.loops_.pop_back();
    const Terms results = joined(joined({go}, state_), joined(outer_.carry(variables_), extras_));
    const RegionId body = emitter_.endRegion(results);
    const size_t firstExtra = operands_.size();
    for (const Term& extra : extras_) operands_.push_back(zeros(emitter_, extra.strong().type()));
    if (lastExtra) operands_.back() = lastExtra;
    const Terms outputs = emitter_.addRegionNode(OpKind::loop, operands_, attrs_, {body});
    // A loop that cannot end is not dead code, even though nothing rests on it.
    const bool changesNothing = valuesOf(part(outputs, 1)) == valuesOf(part(operands_, 1));
    if (!attrs_.flag("bounded") && (changesNothing || emitter_.uniformValue(go).value_or(0) != 0.0)) {
      require(less(outputs[0], emitter_.scalar(DType::int32, 1)), ErrorCode::limit, "an endless loop ended");
    }
    Terms carried = part(outputs, 1, firstExtra - 1);
    outer_.restore(variables_, carried);
    return joined(carried, part(outputs, firstExtra));
  }

  Lowering& outer_;
  Emitter& emitter_;
  const Node& node_;
  StateLayout layout_;
  const Variables& variables_;
  Attrs attrs_;
  Terms operands_;
  Terms state_;
  Terms extras_;  ///< state whose type is known only once the body has been lowered
};

void Lowering::lowerLoop(const Node& node) {
  LoopLowering loop(*this, node);
  if (node.kind() == OpKind::forLoop) return loop.lowerFor();
  node.kind() == OpKind::scan ? loop.lowerScan() : loop.lowerWhile();
}

void Lowering::lowerCond(const Node& node) {
  const Variables& variables = writtenIn(node);
  const Terms before = carry(variables);
  std::vector<Type> firstTypes;
  const auto side = [&](size_t index) {
    Terms entering = before;
    restore(variables, entering);
    Terms results = lowerRegion(node.regions[index], {});
    for (size_t place = 0; place < results.size(); ++place) {
      results[place] =
          castExactly(results[place], source_.type(node.outputs[place]).dtype, "a result").strong();
      if (index == 1) unifyBranches(node, place, firstTypes[place], results[place].type());
    }
    firstTypes = typesOf(results);
    return joined(results, carry(variables));
  };
  Terms outputs = emitter_.branch(
      get(node.operands[0]), [&] { return side(0); }, [&] { return side(1); });
  restore(variables, outputs);
  set(node.outputs, outputs);
}

}  // namespace gyre::core
