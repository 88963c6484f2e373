// The plain evaluation of a random program. It shares no code with Gyre: loops are host loops, lanes take
// turns, and every derivative, reverse or not, comes from dual numbers.
#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "random/program.hpp"

namespace gyre::random {
namespace {

using core::joined;
using core::part;

/// Far enough from float32's limit that no derivative on the way back can reach it.
constexpr double kLargest = 1e6;
/// A result with a looser bound than this, beside its size or 1, would check next to nothing.
constexpr double kLoosest = 1e-2;
constexpr size_t kMostElementsMade = 1'500'000;

Array mapped(const Array& x, const std::function<Real(const Real&)>& change) {
  return Array::tabulate(x.type, [&](const Dims& place) {
    return Number{change(x[place].re), change(x[place].im)};
  });
}

Array rowOf(const Array& x, size_t axis, int64_t index) {
  return Array::tabulate({x.type.dtype, without(x.type.dims, axis)},
                         [&](const Dims& place) { return x[inserting(place, axis, index)]; });
}

/// Result `result` of each of `runs`, along an axis.
Array stacked(const Type& type, size_t axis, const std::vector<Arrays>& runs, size_t result) {
  return Array::tabulate(type, [&](const Dims& place) {
    return runs[static_cast<size_t>(place[axis])][result][without(place, axis)];
  });
}

class Evaluator {
 public:
  explicit Evaluator(const Program& program)
      : program_(program), values_(program.types.size()), variables_(program.variables) {}

  Expected evaluate() {
    const Arrays results = run(program_.main, program_.inputs);
    const Arrays all = joined(results, variables_);
    for (const Array& array : all) {
      for (const Number& x : *array.numbers) {
        const double size = std::max(1.0, std::hypot(x.re.value(), x.im.value()));
        if (!(kSlack * (x.re.error() + x.im.error()) <= kLoosest * size)) throw Dropped{"ill-conditioned"};
      }
    }
    return {all, printed_};
  }

 private:
  /// A block that is under way, and how many of its statements are done.
  struct Frame {
    const Block* block;
    size_t done;
  };

  Arrays get(const Names& names) const { return core::pick(values_, names); }

  void set(const Names& names, const Arrays& arrays) {
    for (size_t index = 0; index < names.size(); ++index) values_[names[index]] = arrays[index];
  }

  Arrays run(const Block& block, const Arrays& params) {
    set(block.params, params);
    frames_.push_back({&block, 0});
    for (const Statement& statement : block.statements) {
      set(statement.outputs, run(statement));
      ++frames_.back().done;
    }
    frames_.pop_back();
    return get(block.results);
  }

  Arrays run(const Statement& statement) {
    const Arrays operands = get(statement.operands);
    switch (statement.kind) {
      case Kind::op:
      case Kind::constant:
      case Kind::number:
        return {checked(statement.evaluate(operands))};
      case Kind::forLoop:
        return forLoop(statement, operands);
      case Kind::whileLoop:
        return whileLoop(statement, operands);
      case Kind::scan:
        return scan(statement, operands);
      case Kind::cond:
        return run(statement.blocks[operands[0].wholeAt() != 0 ? 0 : 1], {});
      case Kind::vmap:
        return lanes(statement, operands);
      case Kind::grad:
      case Kind::jvp:
      case Kind::jacobian:
      case Kind::transposed:
        return derivative(statement, operands);
      case Kind::customJvp:
      case Kind::customVjp:
      case Kind::root:
        return run(statement.blocks[0], {});
      case Kind::linearSolve: {
        const Array divisor = run(statement.blocks[0], {})[0];
        return {checked(Array::tabulate(operands[0].type, [&](const Dims& place) {
          return Number{operands[0][place].re / divisor[place].re, operands[0][place].im / divisor[place].re};
        }))};
      }
      case Kind::read:
        return {variables_[statement.count]};
      case Kind::recompute:
        return replaying_ ? operands : recompute(statement.operands);
      case Kind::snapshot:
        // A replay may take a branch that never ran. No recomputed value rests on it.
        return replaying_ && get(statement.outputs)[0].numbers ? get(statement.outputs) : operands;
      case Kind::assign:
      case Kind::assignAdd:
      case Kind::assignAt:
        if (!replaying_) write(statement, operands);
        break;
      case Kind::print:
        if (!replaying_) printed_.push_back(std::to_string(statement.count));
    }
    return {};
  }

  Array checked(Array array) {
    elementsMade_ += array.numbers->size() + 4;
    if (elementsMade_ > kMostElementsMade) throw Dropped{"too slow"};
    const auto isLarge = [](const Number& x) { return !(x.re.largest() + x.im.largest() <= kLargest); };
    if (isInexact(array.type.dtype) && std::any_of(array.numbers->begin(), array.numbers->end(), isLarge))
      throw Dropped{"too large"};
    return array;
  }

  void write(const Statement& statement, const Arrays& operands) {
    Array& variable = variables_[statement.count];
    variable = checked(Array::tabulate(variable.type, [&](const Dims& place) {
      if (statement.kind == Kind::assignAt)
        return place[0] == operands[0].wholeAt() ? operands[1][place] : variable[place];
      return statement.kind == Kind::assign ? operands[0][place] : variable[place] + operands[0][place];
    }));
  }

  /// Does everything that is in scope again, without effects, and then forgets that it did.
  Arrays recompute(const Names& targets) {
    const Arrays kept = values_;
    replaying_ = true;
    for (const Frame& frame : std::vector(frames_)) {
      for (size_t index = 0; index < frame.done; ++index) {
        set(frame.block->statements[index].outputs, run(frame.block->statements[index]));
      }
    }
    replaying_ = false;
    Arrays results = get(targets);
    values_ = kept;
    return results;
  }

  Arrays forLoop(const Statement& statement, const Arrays& operands) {
    Arrays state = part(operands, 1);
    for (int64_t trip = 0; trip < operands[0].wholeAt(); ++trip)
      state = run(statement.blocks[0],
                  joined({Array::of({DType::int32, {}}, {{static_cast<double>(trip)}})}, state));
    return state;
  }

  Arrays whileLoop(const Statement& statement, Arrays state) {
    for (size_t trip = 0; run(statement.blocks[0], state)[0].wholeAt() != 0 && trip < statement.count; ++trip)
      state = run(statement.blocks[1], state);
    return state;
  }

  Arrays scan(const Statement& statement, const Arrays& operands) {
    Arrays state = part(operands, 0, statement.count);
    std::vector<Arrays> trips(static_cast<size_t>(statement.length));
    for (int64_t trip = 0; trip < statement.length; ++trip) {
      const int64_t row = statement.reverse ? statement.length - 1 - trip : trip;
      for (const Array& x : part(operands, statement.count)) state.push_back(rowOf(x, 0, row));
      trips[static_cast<size_t>(row)] = run(statement.blocks[0], state);
      state = part(trips[static_cast<size_t>(row)], 0, statement.count);
    }
    for (size_t output = statement.count; output < statement.outputs.size(); ++output)
      state.push_back(stacked(program_.types[statement.outputs[output]], 0, trips, output));
    return state;
  }

  Arrays lanes(const Statement& statement, const Arrays& operands) {
    std::vector<Arrays> runs;
    for (int64_t lane = 0; lane < statement.length; ++lane) {
      Arrays params;
      for (size_t index = 0; index < operands.size(); ++index)
        params.push_back(rowOf(operands[index], statement.axes[index], lane));
      runs.push_back(run(statement.blocks[0], params));
    }
    Arrays outputs;
    for (size_t output = 0; output < statement.outputs.size(); ++output) {
      outputs.push_back(stacked(program_.types[statement.outputs[output]],
                                statement.axes[operands.size() + output], runs, output));
    }
    return outputs;
  }

  Arrays derivative(const Statement& statement, const Arrays& operands) {
    // A replay runs closed derivatives inside those that are open, so infinitesimals could run out.
    if (derivatives_ == kMostDerivatives) throw Dropped{"too many derivatives"};
    const int which = derivatives_++;
    const Arrays results =
        run(statement.blocks[0], {Array::tabulate(operands[0].type, [&](const Dims& place) {
              return operands[0][place] + operands[1][place] * Number{Real::infinitesimal(which)};
            })});
    --derivatives_;
    const auto value = [&](const Real& x) { return x.without(which); };
    for (Array& variable : variables_) variable = mapped(variable, value);
    Arrays outputs;
    for (const Array& result : results) outputs.push_back(mapped(result, value));
    for (const Array& result : results) {
      const Array slope = mapped(result, [&](const Real& x) { return x.derivative(which); });
      outputs.push_back(Array::of(program_.types[statement.outputs[outputs.size()]], *slope.numbers));
    }
    return outputs;
  }

  const Program& program_;
  Arrays values_;
  Arrays variables_;
  std::vector<std::string> printed_;
  std::vector<Frame> frames_;
  bool replaying_ = false;
  int derivatives_ = 0;
  size_t elementsMade_ = 0;
};

}  // namespace

Expected evaluatePlainly(const Program& program) { return Evaluator(program).evaluate(); }

}  // namespace gyre::random
