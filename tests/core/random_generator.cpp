// Writes random programs, and prints them.
#include <algorithm>
#include <array>
#include <random>

#include "base/error.hpp"
#include "random_program.hpp"

namespace gyre::random {
namespace {

constexpr int kMostDepth = 3;
constexpr int kMostDerivatives = 3;

/// The standard fixes the engine's numbers but not its distributions', so none is used.
class Generator {
 public:
  Generator(uint32_t seed, const Features& features) : engine_(seed), features_(features) {}

  Program run() {
    program_.width = features_.width > 0 ? features_.width : (chance(50) ? kRows + below(2) * 2 : 40);
    for (const bool isVector : {false, false, true, true}) {
      program_.main.params.push_back(define(isVector));
      program_.inputs.push_back(data(isVector));
    }
    program_.variables = {data(false), data(true), data(true)};
    fill(program_.main, {false, true, true});
    return std::move(program_);
  }

 private:
  int below(int bound) { return static_cast<int>(engine_() % static_cast<uint32_t>(bound)); }
  bool chance(int percent) { return below(100) < percent; }
  double real() { return static_cast<double>(engine_()) / 2147483648.0 - 1; }

  std::vector<double> data(bool isVector) {
    std::vector<double> values(isVector ? static_cast<size_t>(program_.width) : 1);
    for (double& value : values) value = real();
    return values;
  }

  bool isVector(Name name) const { return program_.isVector[static_cast<size_t>(name)]; }

  Name define(bool vector, bool repeatable = true) {
    program_.isVector.push_back(vector);
    repeatable_.push_back(repeatable);
    return visible_.emplace_back(static_cast<Name>(repeatable_.size() - 1));
  }

  /// Recent values are likelier, so that little of a program is dead.
  Name choose(bool vector) {
    Names fitting;
    std::copy_if(visible_.rbegin(), visible_.rend(), std::back_inserter(fitting),
                 [&](Name name) { return isVector(name) == vector; });
    const int count = static_cast<int>(fitting.size());
    return fitting[static_cast<size_t>(below(chance(75) ? std::min(count, 2) : count))];
  }

  Name any() { return choose(chance(50)); }

  void fill(Block& block, const std::vector<bool>& resultKinds) {
    const bool wraps = wrapped_ < features_.around.size();
    const size_t first = visible_.size();
    for (int left = wraps ? 1 : below(features_.statements) + (depth_ == 0 ? 2 : 1); left > 0; --left) {
      block.statements.push_back(statement(wraps ? features_.around[wrapped_++] : chooseKind()));
    }
    const Names made(visible_.begin() + static_cast<std::ptrdiff_t>(first), visible_.end());
    for (const bool vector : resultKinds) {
      const bool gathers = !vector && (wraps || depth_ <= static_cast<int>(wrapped_) || chance(25));
      block.results.push_back(gathers ? gather(block, made) : choose(vector));
    }
  }

  /// A scalar that rests on all of `names`, so that none of them is dead.
  Name gather(Block& block, const Names& names) {
    const auto append = [&](Kind kind, Names operands, bool vector) {
      Statement made{kind, std::move(operands)};
      made.outputs = {define(vector, restsOnRepeatable(made))};
      return block.statements.emplace_back(std::move(made)).outputs[0];
    };
    Name sum = choose(false);
    for (Name name : names) {
      if (isVector(name))
        name = append(Kind::mean, {append(Kind::mul, {name, program_.main.params[3]}, true)}, false);
      sum = append(Kind::add, {sum, name}, false);
    }
    return sum;
  }

  void addBlock(Statement& owner, const std::vector<bool>& paramKinds, const std::vector<bool>& resultKinds) {
    const size_t visible = visible_.size();
    Block block;
    for (const bool vector : paramKinds) block.params.push_back(define(vector));
    ++depth_;
    fill(block, resultKinds);
    --depth_;
    visible_.resize(visible);
    owner.blocks.push_back(std::move(block));
  }

  Kind between(Kind first, Kind last) {
    return static_cast<Kind>(static_cast<int>(first) +
                             below(static_cast<int>(last) - static_cast<int>(first) + 1));
  }

  Kind chooseKind() {
    const int depth = depth_ - static_cast<int>(wrapped_);
    if (depth < kMostDepth && chance(40 - 10 * depth)) {
      const Kind kind = between(Kind::forLoop, Kind::jvp);
      const bool differentiates = kind == Kind::grad || kind == Kind::jvp;
      if (differentiates ? features_.derivatives && derivatives_ < kMostDerivatives
                         : kind != Kind::vmap || features_.lanes) {
        return kind;
      }
      return between(Kind::forLoop, Kind::cond);
    }
    if (features_.variables && chance(40)) {
      const Kind kind =
          chance(40) ? (chance(50) ? Kind::read : Kind::recompute) : between(Kind::read, Kind::print);
      const bool isOrdered = kind == Kind::assign || kind == Kind::assignAt || kind == Kind::print;
      return isOrdered && maps_ > 0 ? Kind::assignAdd : kind;
    }
    const Kind kind = chance(50) ? between(Kind::sine, Kind::mul) : between(Kind::affine, Kind::spectrum);
    return kind == Kind::spectrum && program_.width > 100 ? Kind::flip : kind;
  }

  Statement statement(Kind kind) {
    Statement made;
    made.kind = kind;
    made.number = real();
    const int effects = unrepeatable_;
    const std::vector<bool> kinds = kind <= Kind::spectrum ? arithmetic(made)
                                    : kind <= Kind::jvp    ? construct(made)
                                                           : state(made);
    const bool repeatable = made.kind == Kind::snapshot ||
                            ((made.blocks.empty() || effects == unrepeatable_) && restsOnRepeatable(made));
    for (const bool vector : kinds) made.outputs.push_back(define(vector, repeatable));
    return made;
  }

  bool restsOnRepeatable(const Statement& made) const {
    const auto all = [&](const Names& names) {
      return std::all_of(names.begin(), names.end(),
                         [&](Name name) { return repeatable_[static_cast<size_t>(name)]; });
    };
    return all(made.operands) && std::all_of(made.blocks.begin(), made.blocks.end(), [&](const Block& block) {
             return all(block.results) &&
                    std::all_of(block.statements.begin(), block.statements.end(),
                                [&](const Statement& inner) { return restsOnRepeatable(inner); });
           });
  }

  std::vector<bool> arithmetic(Statement& made) {
    switch (made.kind) {
      case Kind::affine:
      case Kind::sine:
        made.operands = {any()};
        break;
      case Kind::add:
      case Kind::mul:
        made.operands = {any(), any()};
        break;
      case Kind::select:
        made.operands = {any(), any(), any()};
        break;
      case Kind::mean:
        made.operands = {choose(true)};
        return {false};
      case Kind::take:
        made.operands = {choose(true), choose(false)};
        return {false};
      case Kind::update:
        made.operands = {choose(true), choose(false), choose(false)};
        break;
      default:
        made.operands = {choose(true)};
    }
    return {
        std::any_of(made.operands.begin(), made.operands.end(), [&](Name name) { return isVector(name); })};
  }

  static std::vector<bool> preceded(bool first, std::vector<bool> rest) {
    rest.insert(rest.begin(), first);
    return rest;
  }

  std::vector<bool> construct(Statement& made) {
    std::vector<bool> kinds(static_cast<size_t>(below(3) + 1));
    const int vectorPercent = chance(25) ? 0 : 60;
    for (auto&& vector : kinds) vector = chance(vectorPercent);
    if (made.kind == Kind::cond) {
      made.operands = {choose(false)};
      addBlock(made, {}, kinds);
      addBlock(made, {}, kinds);
      return kinds;
    }
    if (made.kind == Kind::vmap) {
      made.operands = {choose(true)};
      ++maps_;
      addBlock(made, {false}, kinds);
      --maps_;
      return kinds;
    }
    if (made.kind == Kind::grad || made.kind == Kind::jvp) return derivative(made);

    if (made.kind != Kind::whileLoop) made.operands = {choose(made.kind == Kind::scan)};
    for (const bool vector : kinds) made.operands.push_back(choose(vector));
    made.checkpoints = features_.derivatives && chance(20) ? below(3) + 1 : 0;
    made.count = below(5);
    if (made.kind == Kind::forLoop) {
      if (chance(50)) made.count = -1;
      addBlock(made, preceded(false, kinds), kinds);
    } else if (made.kind == Kind::whileLoop) {
      made.number = 0.5 + made.number / 2;
      addBlock(made, kinds, {false});
      addBlock(made, kinds, kinds);
    } else {
      made.reverse = chance(50);
      addBlock(made, preceded(false, kinds), preceded(false, kinds));
      return preceded(true, kinds);
    }
    return kinds;
  }

  std::vector<bool> derivative(Statement& made) {
    const bool vector = chance(50);
    made.operands = {choose(vector), choose(vector)};
    ++derivatives_;
    addBlock(made, {vector}, {false});
    --derivatives_;
    return {false, false};
  }

  std::vector<bool> state(Statement& made) {
    made.count = below(2);
    if (made.kind == Kind::recompute || made.kind == Kind::snapshot) {
      const Name name =
          chance(50) ? any() : visible_[static_cast<size_t>(below(static_cast<int>(visible_.size())))];
      made.operands = {name};
      if (made.kind == Kind::snapshot) ++unrepeatable_;
      if (made.kind == Kind::recompute && !repeatable_[static_cast<size_t>(name)]) made.kind = Kind::sine;
      return {isVector(name)};
    }
    if (made.kind == Kind::read) return {made.count == kVectorVariable};
    if (made.kind == Kind::print) {
      made.count = below(1000);
      return {};
    }
    ++unrepeatable_;
    if (made.kind == Kind::assignAdd && (maps_ > 0 || chance(30))) made.count = kTotalVariable;
    if (made.kind == Kind::assignAt) made.count = kVectorVariable;
    made.operands = made.kind == Kind::assignAt ? Names{choose(false), choose(false)}
                                                : Names{choose(made.count != kScalarVariable)};
    return {};
  }

  std::mt19937 engine_;
  const Features& features_;
  Program program_;
  Names visible_;
  /// Whether `recompute` takes a value: it rests on no construct that writes or takes a snapshot.
  std::vector<bool> repeatable_;
  int unrepeatable_ = 0;
  size_t wrapped_ = 0;
  int depth_ = 0;
  int maps_ = 0;
  int derivatives_ = 0;
};

std::string list(const Program& program, const Names& names) {
  std::string result;
  for (const Name name : names) {
    result +=
        core::text(result.empty() ? "" : ", ", program.isVector[static_cast<size_t>(name)] ? "v" : "s", name);
  }
  return result;
}

std::string describe(const Program& program, const Block& block, const std::string& indent) {
  constexpr std::array kNames{"affine",   "sine",      "add",    "mul",       "select",      "mean",
                              "take",     "update",    "flip",   "rotate",    "runningMean", "spectrum",
                              "forLoop",  "whileLoop", "scan",   "cond",      "vmap",        "grad",
                              "jvp",      "read",      "assign", "assignAdd", "assignAt",    "recompute",
                              "snapshot", "print"};
  std::string result = core::text(indent, "(", list(program, block.params), ") =>\n");
  for (const Statement& each : block.statements) {
    result += core::text(indent, "  ", list(program, each.outputs), " = ",
                         kNames[static_cast<size_t>(each.kind)], "(", list(program, each.operands),
                         ") count ", each.count, each.checkpoints > 0 ? " with checkpoints\n" : "\n");
    for (const Block& inner : each.blocks) result += describe(program, inner, indent + "    ");
  }
  return result + core::text(indent, "  return ", list(program, block.results), "\n");
}

}  // namespace

Program generate(uint32_t seed, const Features& features) { return Generator(seed, features).run(); }

std::string describe(const Program& program) { return describe(program, program.main, ""); }

}  // namespace gyre::random
