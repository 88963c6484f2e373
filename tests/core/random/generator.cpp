// The blocks of random programs: their constructs, state and effects.
#include <algorithm>

#include "base/lists.hpp"
#include "random/ops.hpp"

namespace gyre::random {
namespace {

using core::joined;
using core::part;
using Types = std::vector<Type>;

constexpr int kMostDepth = 3;
/// Past this many trips, state is damped so that it stays small.
constexpr int64_t kFewTrips = 5;
/// The first two variables are read and written. The last is only ever added to, as lanes may do.
constexpr size_t kTotalVariable = 2;

class Generator {
 public:
  Generator(uint32_t seed, const Features& features) : writer_(seed, features.width), features_(features) {
    // A program that has only a few kinds of op meets the special cases that one with all kinds rules out.
    const int share = writer_.among<int>({10, 30, 100});
    for (const Step step : joined(elementwiseSteps(), joined(movingSteps(), reducingSteps()))) {
      if (writer_.chance(share)) steps_.push_back(step);
    }
    if (steps_.empty()) steps_ = elementwiseSteps();
    if (features.indexes) steps_ = joined(indexingSteps(), {writer_.among(steps_)});
  }

  Program run() {
    Program& program = writer_.program;
    for (const Type& type : Types{{writer_.dtype(core::isFloat, DType::float64), {}},
                                  writer_.anyType(),
                                  writer_.anyType(),
                                  writer_.anyType()}) {
      program.main.params.push_back(writer_.define(type));
      program.inputs.push_back(writer_.data(type));
    }
    while (program.variables.size() <= kTotalVariable) {
      Type type = writer_.anyType();
      if (type.dtype == DType::boolean) type.dtype = DType::int32;
      program.variables.push_back(writer_.data(type));
    }
    for (const Name name : fillBlock()) {
      if (program.main.results.empty() || writer_.chance(85)) program.main.results.push_back(name);
    }
    return std::move(program);
  }

 private:
  Types typesOf(const Names& names) const { return core::pick(writer_.program.types, names); }

  /// Gives what the statements made, and at least one value.
  Names fillBlock() {
    const bool wraps = wrapped_ < features_.around.size();
    Names made;
    for (int64_t left = wraps ? 1 : writer_.below(features_.statements + 1) + (depth_ == 0 ? 2 : 0); left > 0;
         --left)
      made = joined(std::move(made), statement(wraps ? features_.around[wrapped_++] : chooseKind()));
    return made.empty() ? Names{writer_.any()} : made;
  }

  /// `finish` is given the parameters and what the block's statements made, and gives the results.
  template <class Finish>
  Block block(const Types& params, int64_t repeats, const Finish& finish,
              std::optional<int64_t> knownTrips = {}) {
    Block made;
    Block* const outer = std::exchange(writer_.block, &made);
    const size_t visible = writer_.visible.size();
    const int64_t outerRepeats =
        std::exchange(writer_.repeats, writer_.repeats * std::max<int64_t>(repeats, 1));
    for (const Type& type : params) made.params.push_back(writer_.define(type));
    if (knownTrips) writer_.tripIndices.emplace_back(made.params[0], *knownTrips);
    ++depth_;
    const Names values = fillBlock();
    made.results = finish(made.params, values);
    --depth_;
    if (knownTrips) writer_.tripIndices.pop_back();
    writer_.repeats = outerRepeats;
    writer_.visible.resize(visible);
    writer_.block = outer;
    return made;
  }

  Kind between(Kind first, Kind last) {
    return static_cast<Kind>(static_cast<int>(first) +
                             writer_.below(static_cast<int>(last) - static_cast<int>(first) + 1));
  }

  Kind chooseKind() {
    const int depth = depth_ - static_cast<int>(wrapped_);
    if (depth < kMostDepth && writer_.chance(depth_ == 0 ? 50 : 25 - 8 * depth)) {
      const Kind kind = features_.rules && writer_.chance(50) ? between(Kind::jacobian, Kind::linearSolve)
                                                              : between(Kind::forLoop, Kind::jvp);
      const bool differentiates = kind >= Kind::grad && kind <= Kind::transposed;
      const bool allowed = differentiates ? features_.derivatives && derivatives_ < kMostDerivatives
                                          : kind != Kind::vmap || features_.lanes;
      return allowed ? kind : between(Kind::forLoop, Kind::cond);
    }
    if (!features_.variables || rules_ > 0 || writer_.chance(60)) return Kind::op;
    const Kind kind = writer_.chance(40) ? (writer_.chance(50) ? Kind::read : Kind::recompute)
                                         : between(Kind::read, Kind::print);
    const bool isOrdered = kind == Kind::assign || kind == Kind::assignAt || kind == Kind::print;
    return isOrdered && maps_ > 0 ? Kind::assignAdd : kind;
  }

  Names statement(Kind kind) {
    if (kind == Kind::op) {
      const Step step = writer_.among(steps_);
      return {step(writer_, writer_.any())};
    }
    Statement made{.kind = kind};
    const int effects = effects_;
    const Types outputs = kind <= Kind::scan          ? loop(made)
                          : kind == Kind::cond        ? branch(made)
                          : kind == Kind::vmap        ? lanes(made)
                          : kind <= Kind::transposed  ? derivative(made)
                          : kind <= Kind::linearSolve ? rule(made)
                                                      : effect(made);
    const bool repeatable = made.blocks.empty() || effects == effects_;
    return writer_.append(std::move(made), outputs, repeatable);
  }

  /// Few, or as many as an axis is long if there is time for that with values of these types.
  int64_t chooseRepeats(const Types& types) {
    int64_t largest = 4;
    for (const Type& type : types) largest = std::max(largest, elementsOf(type.dims));
    const int64_t size = writer_.size();
    if (writer_.chance(40) && writer_.affords(size * largest)) return size;
    return writer_.below(writer_.affords(kFewTrips * largest) ? kFewTrips + 1 : 3);
  }

  /// A value of this type that rests on what a block made, and on more of that the deeper the constructs go.
  Name resting(const Names& made, const Type& type) {
    const Name first = fit(writer_, made.back(), type);
    return writer_.chance(50) ? first : blend(writer_, first, fit(writer_, writer_.among(made), type));
  }

  Names nextState(const Names& state, const Names& initial, const Names& made, int64_t trips) {
    Names next;
    for (size_t entry = 0; entry < state.size(); ++entry) {
      const Name own = state[entry];
      const Type type = writer_.type(own);
      const auto amongAlike = [&](Names names) {
        std::erase_if(names, [&](Name name) { return name == own || writer_.type(name) != type; });
        return names.empty() ? own : writer_.among(names);
      };
      const int64_t draw = writer_.below(100);
      if (draw < 6) {
        next.push_back(own);
      } else if (draw < 9) {
        next.push_back(initial[entry]);
      } else if (draw < 33) {
        next.push_back(amongAlike(draw < 27 ? state : next));  // rotated, or repeated
      } else if (draw < 68 && !type.dims.empty()) {
        next.push_back(draw < 56 ? writeInto(writer_, own) : restack(writer_, own));
      } else {
        Name value = resting(made, type);
        if (trips > kFewTrips || writer_.chance(30)) value = tame(writer_, value);
        next.push_back(writer_.chance(70) ? blend(writer_, own, value) : value);
      }
    }
    return next;
  }

  Types loop(Statement& made) {
    Types types{writer_.anyType()};
    for (int64_t more = writer_.below(4); more > 0; --more)
      types.push_back(writer_.chance(60) ? types.back() : writer_.anyType());
    Names initial;
    for (const Type& type : types) initial.push_back(valueOf(writer_, type));
    made.checkpoints = writer_.chance(15) ? static_cast<int>(writer_.below(3)) + 1 : 0;
    const int64_t trips = chooseRepeats(types);
    const auto advance = [&](size_t first) {
      return [&, first](const Names& params, const Names& values) {
        return nextState(part(params, first, types.size()), initial, values, trips);
      };
    };
    if (made.kind == Kind::forLoop) {
      const Name count =
          writer_.chance(70) ? writer_.number(static_cast<double>(trips)) : indexBelow(writer_, trips + 1);
      made.operands = joined({count}, initial);
      made.blocks.push_back(block(joined({{DType::int32, {}}}, types), trips, advance(1), trips));
      return types;
    }
    made.operands = initial;
    if (made.kind == Kind::whileLoop) {
      made.count = static_cast<size_t>(trips);
      made.blocks.push_back(condition(types, trips + 1));
      made.blocks.push_back(block(types, trips, advance(0)));
      return types;
    }
    made.count = types.size();
    made.length = trips;
    made.reverse = writer_.chance(40);
    Types params = types;
    for (int64_t more = writer_.below(3); more > 0; --more) {
      Type row = writer_.anyType();
      if (writer_.chance(50) || !writer_.affords(trips * elementsOf(row.dims))) row.dims = {};
      made.operands.push_back(valueOf(writer_, {row.dtype, inserting(row.dims, 0, trips)}));
      params.push_back(row);
    }
    made.blocks.push_back(block(params, trips, [&](const Names& given, const Names& values) {
      const Names next = advance(0)(given, values);
      return joined(next, someOf(joined(values, next), writer_.below(3)));
    }));
    for (const Type& row : typesOf(part(made.blocks[0].results, types.size())))
      types.push_back({row.dtype, inserting(row.dims, 0, trips)});
    return types;
  }

  Block condition(const Types& state, int64_t repeats) {
    const bool wasInCondition = std::exchange(inCondition_, true);
    Block made = block(state, repeats, [&](const Names&, const Names& values) {
      const bool nests = features_.nestsConditions && !wasInCondition;
      return Names{predicate(nests ? statement(Kind::whileLoop) : values)};
    });
    inCondition_ = wasInCondition;
    return made;
  }

  /// Results that are to get another axis, so none has many already.
  Names someOf(const Names& values, int64_t count) {
    Names chosen;
    while (std::ssize(chosen) < count) {
      const Name name = chosen.empty() ? values.back() : writer_.among(values);
      const Type type = writer_.type(name);
      const bool fits = type.dims.size() < 3 && writer_.affords(elementsOf(type.dims) / 2);
      chosen.push_back(fits ? name : fit(writer_, name, {type.dtype, {}}));
    }
    return chosen;
  }

  Name predicate(const Names& values) {
    const Type type{DType::boolean, {}};
    return writer_.chance(25) ? writer_.constant(writer_.data(type))
                              : fit(writer_, writer_.among(values), type);
  }

  Types branch(Statement& made) {
    made.operands = {predicate({writer_.any()})};
    Names outer;
    for (int64_t more = writer_.below(3); more >= 0; --more) outer.push_back(writer_.any());
    const auto side = [&](const Names&, const Names& values) {
      Names results;
      for (const Name name : outer) {
        const int64_t draw = writer_.below(100);
        results.push_back(draw < 20   ? name
                          : draw < 35 ? valueOf(writer_, writer_.type(name))
                          : draw < 55 ? writeInto(writer_, name)
                                      : resting(values, writer_.type(name)));
      }
      return results;
    };
    made.blocks.push_back(block({}, 1, side));
    made.blocks.push_back(block({}, 1, side));
    return typesOf(outer);
  }

  Types lanes(Statement& made) {
    Types params;
    for (int64_t more = writer_.below(2); more >= 0; --more) {
      Type type = writer_.anyType();
      if (type.dims.size() > 2 || writer_.chance(40)) type.dims = {};
      params.push_back(type);
    }
    made.length = chooseRepeats(params);
    if (made.length < 2 && writer_.chance(70)) made.length += 2;
    const auto withLanes = [&](const Type& type) {
      made.axes.push_back(writer_.chance(70) ? 0
                                             : static_cast<size_t>(writer_.below(std::ssize(type.dims) + 1)));
      return Type{type.dtype, inserting(type.dims, made.axes.back(), made.length)};
    };
    for (const Type& param : params) {
      const Type type = withLanes(param);
      // Lanes that all hold the same would never part ways.
      const Name differing = writer_.constant(writer_.data(type));
      made.operands.push_back(blend(writer_, valueOf(writer_, type), differing));
    }
    ++maps_;
    made.blocks.push_back(block(params, made.length, [&](const Names&, const Names& values) {
      return someOf(values, 1 + writer_.below(3));
    }));
    --maps_;
    Types outputs;
    for (const Type& result : typesOf(made.blocks[0].results)) outputs.push_back(withLanes(result));
    return outputs;
  }

  /// A real scalar that rests on every entry of `values`, each in its own way.
  Name lossOf(const Names& values) {
    std::optional<Name> loss;
    for (const Name name : values) {
      const Name x = castUnless(writer_, name, core::isInexact);
      const Name weighted = multiply(writer_, x, writer_.constant(writer_.data(writer_.type(x))));
      const Name term = total(writer_, realPart(writer_, weighted));
      loss = loss ? add(writer_, *loss, term) : term;
    }
    return *loss;
  }

  /// `name`, or a real scalar that rests on it if a matrix with a row for each of its entries would be too
  /// large.
  Name fitForJacobian(Name name) {
    constexpr int64_t kMostRows = 20;
    const Name x = realPart(writer_, name);
    const Type type = writer_.type(x);
    return elementsOf(type.dims) <= kMostRows ? x : fit(writer_, x, {type.dtype, {}});
  }

  Types derivative(Statement& made) {
    const bool givesLoss = made.kind == Kind::grad || made.kind == Kind::transposed;
    Type type = writer_.anyType();
    if (!isInexact(type.dtype)) type.dtype = DType::float64;
    if (made.kind == Kind::jacobian) {
      type = writer_.type(fitForJacobian(valueOf(writer_, type)));
      made.reverse = writer_.chance(50);
    }
    made.operands = {valueOf(writer_, type), valueOf(writer_, type)};
    ++derivatives_;
    rules_ += made.kind == Kind::transposed;
    made.blocks.push_back(block({type}, 1, [&](const Names&, const Names& values) {
      if (givesLoss) return Names{lossOf(values)};
      Names results = someOf(values, 1 + writer_.below(3));
      for (Name& result : results) {
        result = castUnless(writer_, result, core::isInexact);
        if (made.kind == Kind::jacobian) result = cast(writer_, fitForJacobian(result), type.dtype);
      }
      return results;
    }));
    rules_ -= made.kind == Kind::transposed;
    --derivatives_;
    const Types results = typesOf(made.blocks[0].results);
    return joined(results, givesLoss ? Types{{realOf(type.dtype), {}}} : results);
  }

  Types rule(Statement& made) {
    if (made.kind == Kind::linearSolve) made.operands = {castUnless(writer_, writer_.any(), core::isInexact)};
    ++rules_;
    made.blocks.push_back(block({}, 1, [&](const Names&, const Names& values) {
      if (made.kind == Kind::linearSolve) {
        const Type type = writer_.type(made.operands[0]);
        const Name x = resting(values, {realOf(type.dtype), type.dims});
        const Name one = writer_.constant(Array::of({realOf(type.dtype), {}}, {{1}}));
        return Names{add(writer_, multiply(writer_, x, x), one)};
      }
      Names results = someOf(values, 1 + writer_.below(2));
      for (Name& result : results) result = castUnless(writer_, result, core::isInexact);
      return results;
    }));
    --rules_;
    return typesOf(made.kind == Kind::linearSolve ? made.operands : made.blocks[0].results);
  }

  Types effect(Statement& made) {
    if (made.kind == Kind::recompute || made.kind == Kind::snapshot) {
      const Name name = writer_.chance(50) ? writer_.any() : writer_.among(writer_.visible);
      if (!writer_.isRepeatable(name)) made.kind = Kind::snapshot;
      if (made.kind == Kind::snapshot) ++effects_;
      made.operands = {name};
      return {writer_.type(name)};
    }
    made.count = static_cast<size_t>(writer_.below(made.kind == Kind::print ? 1000 : 2));
    if (made.kind == Kind::print) return {};
    if (made.kind == Kind::assignAdd && (maps_ > 0 || writer_.chance(30))) made.count = kTotalVariable;
    const Type type = writer_.program.variables[made.count].type;
    if (made.kind == Kind::read) return {type};
    ++effects_;
    if (made.kind == Kind::assignAt && (type.dims.empty() || type.dims[0] == 0)) made.kind = Kind::assign;
    made.operands =
        made.kind == Kind::assignAt
            ? Names{indexBelow(writer_, type.dims[0]), valueOf(writer_, {type.dtype, without(type.dims, 0)})}
            : Names{valueOf(writer_, writer_.affords(elementsOf(type.dims)) || made.kind == Kind::assign
                                         ? type
                                         : Type{type.dtype, {}})};
    return {};
  }

  Writer writer_;
  const Features& features_;
  std::vector<Step> steps_;
  int effects_ = 0;  ///< writes and snapshots so far
  size_t wrapped_ = 0;
  int depth_ = 0;
  int maps_ = 0;
  bool inCondition_ = false;
  int derivatives_ = 0;
  int rules_ = 0;  ///< blocks that are recorded or run more than once, and so have no effects
};

}  // namespace

Program generate(uint32_t seed, const Features& features) { return Generator(seed, features).run(); }

}  // namespace gyre::random
