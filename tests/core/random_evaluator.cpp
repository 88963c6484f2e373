// The plain evaluation of a random program. It shares no code with Gyre: loops are host loops, lanes take
// turns, and every derivative, reverse or not, comes from dual numbers.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "random_program.hpp"

namespace gyre::random {
namespace {

/// A polynomial in three infinitesimals whose squares are zero. Bit `k` of an index stands for the `k`th.
struct Dual : std::array<double, 8> {
  Dual(double value = 0) : std::array<double, 8>{value} {}  // NOLINT(google-explicit-constructor)

  friend Dual operator+(Dual a, const Dual& b) {
    for (size_t term = 0; term < a.size(); ++term) a[term] += b[term];
    return a;
  }

  friend Dual operator*(const Dual& a, const Dual& b) {
    Dual product;
    for (size_t first = 0; first < a.size(); ++first) {
      for (size_t second = 0; a[first] != 0 && second < b.size(); ++second) {
        if ((first & second) == 0) product[first | second] += a[first] * b[second];
      }
    }
    return product;
  }

  /// The terms with or without one infinitesimal, with that taken out.
  Dual part(size_t bit, bool with) const {
    Dual result;
    for (size_t term = 0; term < size(); ++term) {
      if (((term & bit) != 0) == with) result[term & ~bit] = (*this)[term];
    }
    return result;
  }
};

Dual sine(Dual x) {
  const double sin = std::sin(x[0]);
  const double cos = std::cos(x[0]);
  x[0] = 0;
  return sin + x * (cos + x * (-sin / 2 + x * (-cos / 6)));
}

using Array = std::vector<Dual>;
using Arrays = std::vector<Array>;

size_t indexFrom(const Array& scalar, size_t bound) {
  const double scrambled = scalar[0][0] * 7.3137 + 0.3719;
  const auto size = static_cast<double>(bound);
  const double index = std::floor(scrambled - std::floor(scrambled / size) * size);
  // A program that overflows is not compared, but it must end.
  return index >= 0 && index < size ? static_cast<size_t>(index) : 0;
}

template <class Function>
Array zip(const Arrays& operands, const Function& function) {
  size_t size = 1;
  for (const Array& operand : operands) size = std::max(size, operand.size());
  Array result;
  for (size_t index = 0; index < size; ++index) {
    result.push_back(
        function([&](size_t operand) { return operands[operand][index % operands[operand].size()]; }));
  }
  return result;
}

Array weightedSums(const Array& x, size_t count, double (*weight)(size_t to, size_t from, double size)) {
  const auto size = static_cast<double>(x.size());
  Array result(count);
  for (size_t to = 0; to < count; ++to) {
    for (size_t from = 0; from < x.size(); ++from)
      result[to] = result[to] + weight(to, from, size) / size * x[from];
  }
  return result;
}

Array compute(const Statement& statement, Arrays operands) {
  Array& x = operands[0];
  switch (statement.kind) {
    case Kind::affine:
      return zip(operands, [&](auto at) { return at(0) * statement.number + 0.1; });
    case Kind::sine:
      return zip(operands, [](auto at) { return sine(at(0)); });
    case Kind::add:
      return zip(operands, [](auto at) { return at(0) + at(1); });
    case Kind::mul:
      return zip(operands, [](auto at) { return at(0) * at(1); });
    case Kind::select:
      return zip(operands, [&](auto at) { return at(0)[0] < statement.number ? at(1) : at(2); });
    case Kind::mean:
      return weightedSums(x, 1, [](size_t, size_t, double) { return 1.0; });
    case Kind::take:
      return {x[indexFrom(operands[1], x.size())]};
    case Kind::update:
      x[indexFrom(operands[1], x.size())] = operands[2][0];
      return x;
    case Kind::flip:
      return {x.rbegin(), x.rend()};
    case Kind::rotate:
      std::rotate(x.begin(), x.end() - 2, x.end());
      return x;
    case Kind::runningMean:
      for (size_t index = 1; index < x.size(); ++index) x[index] = x[index - 1] + x[index];
      return zip(operands, [&](auto at) { return at(0) * (1.0 / static_cast<double>(x.size())); });
    default:
      return weightedSums(x, x.size(), [](size_t to, size_t from, double size) {
        return std::cos(2 * std::numbers::pi * static_cast<double>(to * from) / size);
      });
  }
}

class Evaluator {
 public:
  explicit Evaluator(const Program& program) : values_(program.isVector.size()) {
    for (const auto& variable : program.variables) variables_.emplace_back(variable.begin(), variable.end());
    Arrays inputs;
    for (const auto& input : program.inputs) inputs.emplace_back(input.begin(), input.end());
    Arrays results = run(program.main, inputs);
    results.insert(results.end(), variables_.begin(), variables_.end());
    for (const Array& result : results) {
      std::vector<double>& numbers = outcome.values.emplace_back();
      for (const Dual& number : result) numbers.push_back(number[0]);
    }
  }

  Outcome outcome;

 private:
  /// A block that is under way, and how many of its statements are done.
  struct Frame {
    const Block* block;
    size_t done;
  };

  Arrays get(const Names& names) const {
    Arrays arrays;
    for (const Name name : names) arrays.push_back(values_[static_cast<size_t>(name)]);
    return arrays;
  }

  void set(const Names& names, const Arrays& arrays) {
    for (size_t index = 0; index < names.size(); ++index) {
      values_[static_cast<size_t>(names[index])] = arrays[index];
      for (const Dual& number : arrays[index]) {
        for (const double term : number) outcome.largest = std::max(outcome.largest, std::abs(term));
      }
    }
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
    Arrays operands = get(statement.operands);
    switch (statement.kind) {
      case Kind::forLoop:
      case Kind::whileLoop:
      case Kind::scan:
        return loop(statement, std::move(operands));
      case Kind::cond:
        return run(statement.blocks[operands[0][0][0] < statement.number ? 0 : 1], {});
      case Kind::vmap:
        return lanes(statement, operands[0]);
      case Kind::grad:
      case Kind::jvp:
        return derivative(statement, operands);
      case Kind::read:
        return {variables_[static_cast<size_t>(statement.count)]};
      case Kind::recompute:
        return replaying_ ? operands : recompute(statement.operands);
      case Kind::snapshot:
        // A replay may take a branch that never ran. No recomputed value rests on it.
        return replaying_ && !get(statement.outputs)[0].empty() ? get(statement.outputs) : operands;
      default:
        if (statement.kind <= Kind::spectrum) return {compute(statement, std::move(operands))};
        if (!replaying_) effect(statement, operands);
        return {};
    }
  }

  void effect(const Statement& statement, const Arrays& operands) {
    if (statement.kind == Kind::print) return outcome.printed.push_back(std::to_string(statement.count));
    Array& variable = variables_[static_cast<size_t>(statement.count)];
    if (statement.kind == Kind::assignAt) {
      variable[indexFrom(operands[0], variable.size())] = operands[1][0];
    } else if (statement.kind == Kind::assignAdd) {
      variable = zip({variable, operands[0]}, [](auto at) { return at(0) + at(1); });
    } else {
      variable = operands[0];
    }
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

  Arrays loop(const Statement& statement, Arrays state) {
    const Block& body = statement.blocks.back();
    if (statement.kind == Kind::whileLoop) {
      for (int trip = 0;
           run(statement.blocks[0], state)[0][0][0] < statement.number && trip < statement.count; ++trip) {
        state = run(body, state);
      }
      return state;
    }
    if (statement.kind == Kind::forLoop) {
      const size_t trips =
          statement.count < 0 ? indexFrom(state[0], 4) : static_cast<size_t>(statement.count);
      state.erase(state.begin());
      for (size_t trip = 0; trip < trips; ++trip) {
        state.insert(state.begin(), {Dual(static_cast<double>(trip) / 4)});
        state = run(body, state);
      }
      return state;
    }
    Array rows = state[0];
    for (size_t trip = 0; trip < kRows; ++trip) {
      Dual& row = rows[statement.reverse ? kRows - 1 - trip : trip];
      state[0] = {row};
      state = run(body, state);
      row = state[0][0];
    }
    state[0] = rows;
    return state;
  }

  Arrays lanes(const Statement& statement, const Array& mapped) {
    Arrays means(statement.outputs.size(), Array(1));
    for (size_t lane = 0; lane < kRows; ++lane) {
      const Arrays results = run(statement.blocks[0], {{mapped[lane]}});
      for (size_t index = 0; index < means.size(); ++index) {
        means[index] = zip({means[index], results[index]},
                           [&](auto at) { return at(0) + at(1) * (static_cast<double>(lane + 1) / 15); });
      }
    }
    return means;
  }

  Arrays derivative(const Statement& statement, const Arrays& operands) {
    // A replay runs closed derivatives inside those that are open, so infinitesimals could run out.
    if (derivatives_ == 3) {
      outcome.largest = INFINITY;
      return {Array(1), Array(1)};
    }
    const size_t bit = size_t{1} << derivatives_++;
    Dual infinitesimal;
    infinitesimal[bit] = 1;
    const Dual result = run(statement.blocks[0],
                            {zip(operands, [&](auto at) { return at(0) + at(1) * infinitesimal; })})[0][0];
    --derivatives_;
    for (Array& variable : variables_) {
      for (Dual& number : variable) number = number.part(bit, false);
    }
    return {{result.part(bit, false)}, {result.part(bit, true)}};
  }

  Arrays values_;
  Arrays variables_;
  std::vector<Frame> frames_;
  bool replaying_ = false;
  int derivatives_ = 0;
};

}  // namespace

Outcome evaluatePlainly(const Program& program) { return Evaluator(program).outcome; }

}  // namespace gyre::random
