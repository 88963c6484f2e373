// Lowering of the constructs that bring their own derivatives. The first region is lowered where it stands,
// and gives the value. The others are lowered each time that a derivative is taken, wherever that happens.
#include <algorithm>

#include "autodiff/autodiff.hpp"
#include "autodiff/history.hpp"
#include "batch/vectoriser.hpp"
#include "emit/rewriter.hpp"
#include "graph/variable.hpp"
#include "lower/jacobian.hpp"
#include "lower/lowering.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"
#include "record/rule_types.hpp"

namespace gyre::core {
namespace {

/// Constants are left as they are, so that they can still be folded.
Term withoutDerivative(Term x) {
  const bool mayHaveOne = isInexact(x.dtype()) && x.emitter->graph().constant(x.value) == nullptr;
  return mayHaveOne ? stopGradient(x).withWeakness(x.weakness) : x;
}

Terms withoutDerivatives(Terms terms) {
  for (Term& term : terms) term = withoutDerivative(term);
  return terms;
}

Terms orZeros(Terms tangents, const Terms& primals) {
  for (size_t index = 0; index < tangents.size(); ++index) {
    if (!tangents[index]) tangents[index] = zerosLike(primals[index]).strong();
  }
  return tangents;
}

/// Zeros like the terms of `like` where `present` has something.
Terms zerosWhere(Terms present, const Terms& like) {
  for (const size_t place : placesOfPresent(present)) present[place] = zerosLike(like[place]).strong();
  return present;
}

Terms negated(Terms terms) {
  for (const size_t place : placesOfPresent(terms)) terms[place] = -terms[place];
  return terms;
}

void addTo(Term& sum, Term more) {
  if (!more || more.emitter->uniformValue(more) == 0.0) return;
  sum = !sum || sum.emitter->uniformValue(sum) == 0.0 ? more : sum + more;
}

/// The real and imaginary parts of all the entries, as one vector.
Term ravel(const Terms& terms) {
  Terms parts;
  for (const Term& term : terms) {
    parts.push_back(flatten(real(term)));
    if (isComplex(term.dtype())) parts.push_back(flatten(imag(term)));
  }
  return concat(promote(parts), 0);
}

Terms unravel(Term vector, Terms like) {
  Size first = 0;
  for (Term& term : like) {
    const auto next = [&] {
      const Size count = term.shape().elements();
      return reshape(slice(vector, 0, std::exchange(first, first + count), count), term.shape());
    };
    const Term re = next();
    term = cast(isComplex(term.dtype()) ? makeComplex(re, next()) : re, term.dtype());
  }
  return like;
}

}  // namespace

/// What the regions of a node use from outside it. Those are inputs of its rule, after the node's own, so
/// that they are batched, stored and differentiated as any operand is.
class Lowering::Closure {
 public:
  Closure(Lowering& outer, const Node& node) : outer(outer), node(node) {
    for (const Value capture : node.captures) {
      const bool isFixed =
          outer.emitter_.graph().constant(outer.get(capture).value) != nullptr ||
          (outer.underSizes_.contains(capture) && outer.source_.info(capture).basis != Basis::data);
      (isFixed ? fixed_ : captures_).push_back(capture);
    }
    fixedTerms_ = outer.get(fixed_);
    forEachInner(outer.source_, node, [&](const Node& inner) {
      if (inner.kind() != OpKind::read) return;
      const size_t variable = outer.variableIndex_.at(inner.variable.get());
      if (std::find(variables_.begin(), variables_.end(), variable) == variables_.end())
        variables_.push_back(variable);
    });
  }

  /// As they are now.
  Terms inputs() const {
    Terms terms = outer.get(captures_);
    for (const size_t variable : variables_) terms.push_back(outer.held_[variable].value);
    return terms;
  }

  /// Lowers the first region where the node stands, cut off from the derivatives of what it captures.
  Terms callCutOff(const Terms& arguments) const {
    const Terms before = outer.get(captures_);
    bind(captures_, withoutDerivatives(before));
    Terms results = withoutDerivatives(outer.call(node.regions[0], withoutDerivatives(arguments)));
    bind(captures_, before);
    return results;
  }

  /// Lowers a region anywhere. `inputs` end with the closure's. What it writes to variables is forgotten.
  Terms call(size_t region, const Terms& inputs, const Terms& arguments) const {
    const Values bound = joined(captures_, fixed_);
    const Terms before = outer.get(bound);
    const std::vector<Held> held = outer.held_;
    const std::vector<const Node*> loops = std::exchange(outer.loops_, {});

    const Terms own = part(inputs, inputs.size() - captures_.size() - variables_.size());
    bind(bound, joined(part(own, 0, captures_.size()), fixedHere()));
    for (Held& variable : outer.held_) variable = {zerosLike(variable.value), sizeTerm(outer.emitter_, 0)};
    for (size_t place = 0; place < variables_.size(); ++place)
      outer.held_[variables_[place]].value = own[captures_.size() + place];
    Terms results = outer.call(node.regions[region], arguments);

    bind(bound, before);
    std::copy(held.begin(), held.end(), outer.held_.begin());
    outer.loops_ = loops;
    return results;
  }

  /// `call`, for results that are to have the types of `like`.
  Terms callFor(const Terms& like, size_t region, const Terms& inputs, const Terms& arguments) const {
    Terms results = part(call(region, inputs, arguments), 0, like.size());
    checkRuleResults(node, region, typesOf(like), typesOf(results), true);
    for (size_t index = 0; index < like.size(); ++index)
      results[index] = isInexact(like[index].dtype()) ? cast(results[index], like[index].dtype()) : Term{};
    return results;
  }

  bool has(size_t region) const { return !outer.source_.regions[node.regions[region]].results.empty(); }

  Lowering& outer;
  const Node& node;

 private:
  void bind(const Values& values, const Terms& terms) const {
    for (size_t index = 0; index < values.size(); ++index)
      outer.terms_[values[index].id] = terms[index].withWeakness(outer.source_.type(values[index]).weakness);
  }

  /// Sizes must rest on constants alone, so they are computed again.
  Terms fixedHere() const {
    const Graph& graph = outer.emitter_.graph();
    Liveness live(graph);
    live.need(valuesOf(fixedTerms_));
    Rewriter rewriter(graph, live, outer.emitter_);
    for (const NodeId id : live.nodes()) rewriter.rewrite(graph.nodes[id]);
    return rewriter.get(valuesOf(fixedTerms_));
  }

  Values captures_, fixed_;
  Terms fixedTerms_;
  Variables variables_;  ///< those that it reads
};

/// Of a `customJvp` or a `customVjp`. The mode that the program did not give is the transpose of the other.
class Lowering::CustomRule final : public LaneWiseRule {
 public:
  explicit CustomRule(Closure closure)
      : closure_(std::move(closure)), count_(closure_.node.operands.size()) {}

  Terms pushForward(const Use& use, const Terms& tangents) const override {
    const Terms ofArguments = part(tangents, 0, count_);
    if (placesOfPresent(ofArguments).empty()) return Terms(use.results.size());
    if (isForward()) return apply(use, ofArguments);
    Terms sums;
    for (const Term& result : use.results)
      sums.push_back(isInexact(result.dtype()) ? zerosLike(result) : Term{});
    const auto backward = [&](const Terms& cotangents) {
      Terms gradients = apply(use, cotangents);
      for (size_t index = 0; index < count_; ++index)
        gradients[index] = ofArguments[index] ? gradients[index] : Term{};
      return gradients;
    };
    addTransposed(use.emitter, backward, ofArguments, sums,
                  "customVjp: forward mode needs backward to be linear in the cotangent");
    return sums;
  }

  void pullBack(const Use& use, const Terms& cotangents, Terms& sums, bool transposes) const override {
    Terms own = part(sums, 0, count_);
    if (placesOfPresent(own).empty()) return;
    if (!isForward()) {
      const Terms gradients = apply(use, cotangents);
      for (const size_t place : placesOfPresent(own)) addTo(own[place], gradients[place]);
    } else if (transposes) {
      own = transposeFunction(use, cotangents, own);
    } else {
      addTransposed(
          use.emitter, [&](const Terms& tangents) { return apply(use, tangents); }, cotangents, own,
          "customJvp: reverse mode needs the rule to be linear in the tangents");
    }
    std::copy(own.begin(), own.end(), sums.begin());
  }

 private:
  bool isForward() const { return closure_.node.kind() == OpKind::customJvp; }

  /// The program's rule, on tangents or on cotangents.
  Terms apply(const Use& use, const Terms& given) const {
    if (!closure_.has(1)) {
      fail(ErrorCode::limit, closure_.node.op->name,
           ": this derivative needs a rule that lies within too many others, and so was not recorded");
    }
    const Terms arguments = part(use.inputs, 0, count_);
    return closure_.callFor(
        isForward() ? use.results : arguments, 1, use.inputs,
        joined(joined(arguments, use.results), orZeros(given, isForward() ? arguments : use.results)));
  }

  /// The rule of a linear function may well apply that function to the tangents, so it cannot give the
  /// transpose.
  Terms transposeFunction(const Use& use, const Terms& cotangents, Terms sums) const {
    const auto function = [&](Terms arguments) {
      for (size_t index = 0; index < count_; ++index)
        arguments[index] = arguments[index] ? arguments[index] : use.inputs[index];
      return closure_.callFor(use.results, 0, use.inputs, arguments);
    };
    addTransposed(use.emitter, function, cotangents, sums,
                  "customJvp: a function that is transposed must be linear");
    return sums;
  }

  Closure closure_;
  size_t count_;  ///< of the arguments
};

/// From A x = b follows A dx = db - dA x. Its inputs begin with b. The adjoint system has this rule too.
class Lowering::LinearSolveRule final : public LaneWiseRule {
 public:
  LinearSolveRule(Closure closure, bool isAdjoint)
      : closure_(std::move(closure)), count_(closure_.node.operands.size()), isAdjoint_(isAdjoint) {}

  Terms pushForward(const Use& use, const Terms& tangents) const override {
    Terms rest(count_);
    const PrimalsAndTangents captured{part(use.inputs, count_), part(tangents, count_)};
    if (!placesOfPresent(captured.tangents).empty())
      rest = negated(tangentsOf(
          use.emitter, [&](const Terms& inputs) { return multiply(inputs, use.results); }, captured));
    for (size_t index = 0; index < count_; ++index) addTo(rest[index], tangents[index]);
    return placesOfPresent(rest).empty() ? rest : solve(use, orZeros(rest, use.results), isAdjoint_);
  }

  void pullBack(const Use& use, const Terms& cotangents, Terms& sums, bool /*transposes*/) const override {
    const Terms ofRest = solve(use, cotangents, !isAdjoint_);
    for (const size_t place : placesOfPresent(part(sums, 0, count_))) addTo(sums[place], ofRest[place]);
    Terms captured = part(use.inputs, count_), ofCaptured = part(sums, count_);
    const std::vector<size_t> varying = placesOfPresent(ofCaptured);
    if (varying.empty()) return;
    for (const size_t place : varying) captured[place] = tracked(captured[place]);
    const Terms found = core::pullBack(use.emitter, multiply(captured, use.results), negated(ofRest),
                                       pick(captured, varying), pick(ofCaptured, varying));
    for (size_t index = 0; index < varying.size(); ++index) sums[count_ + varying[index]] = found[index];
  }

 private:
  bool isHermitian() const { return closure_.node.attrs.flag("symmetric"); }

  Terms multiply(const Terms& captured, const Terms& x) const {
    const auto matvec = [&](const Terms& vector) { return closure_.callFor(x, 1, captured, vector); };
    if (!isAdjoint_ || isHermitian()) return matvec(x);
    Terms product = zerosWhere(x, x);
    addTransposed(*x[0].emitter, matvec, x, product, "customLinearSolve: matvec must be linear");
    return product;
  }

  Terms solve(const Use& use, const Terms& b, bool adjoint) const {
    if (adjoint && !closure_.has(2) && !isHermitian()) {
      fail(ErrorCode::value,
           "customLinearSolve: reverse mode solves the transposed system, so give transposeSolve, "
           "or symmetric if the matrix is Hermitian");
    }
    const Terms captured = part(use.inputs, count_);
    const Terms x = closure_.callFor(b, adjoint && closure_.has(2) ? 2 : 0, withoutDerivatives(captured),
                                     withoutDerivatives(b));
    return withRule(std::make_shared<LinearSolveRule>(closure_, adjoint), withoutDerivatives(x),
                    joined(b, captured));
  }

  Closure closure_;
  size_t count_;  ///< of the tensors in b
  bool isAdjoint_;
};

/// From f(x) = 0 follows (∂f/∂x) dx = -df, where df comes from what f captures.
class Lowering::RootRule final : public LaneWiseRule {
 public:
  explicit RootRule(Closure closure) : closure_(std::move(closure)) {}

  Terms pushForward(const Use& use, const Terms& tangents) const override {
    const auto residuals = [&](const Terms& inputs) {
      return closure_.callFor(use.results, 1, inputs, use.results);
    };
    const Terms rest = negated(tangentsOf(use.emitter, residuals, {use.inputs, tangents}));
    if (placesOfPresent(rest).empty()) return rest;
    const Terms y = orZeros(rest, use.results);
    return closure_.has(2) ? closure_.callFor(use.results, 2, use.inputs, joined(use.results, y))
                           : solveDensely(use, y);
  }

  void pullBack(const Use& use, const Terms& cotangents, Terms& sums, bool /*transposes*/) const override {
    addTransposed(
        use.emitter, [&](const Terms& tangents) { return pushForward(use, tangents); }, cotangents, sums,
        "customRoot: reverse mode needs tangentSolve to be linear in its right-hand side",
        ". Put an iterative solver in customLinearSolve");
  }

 private:
  /// In real numbers, as f need not be holomorphic.
  Terms solveDensely(const Use& use, const Terms& y) const {
    const Term x = tracked(ravel(use.results));
    const Term residual = ravel(closure_.callFor(use.results, 1, use.inputs, unravel(x, use.results)));
    const Term matrix = jacobian(use.emitter, {residual}, {x}, true)[0];
    return unravel(x.shape()[0] == 1 ? ravel(y) / flatten(matrix) : solveStacks(matrix, ravel(y)),
                   use.results);
  }

  Closure closure_;
};

Terms Lowering::call(RegionId region, Terms arguments) {
  for (size_t index = 0; index < arguments.size(); ++index)
    arguments[index] = cast(arguments[index], source_.type(source_.regions[region].params[index]).dtype);
  return lowerRegion(region, arguments);
}

void Lowering::lowerCustom(const Node& node) {
  const Closure closure(*this, node);
  const Terms arguments = get(node.operands), inputs = joined(arguments, closure.inputs());
  set(node.outputs, withRule(std::make_shared<CustomRule>(closure),
                             call(node.regions[0], withoutDerivatives(arguments)), inputs));
}

void Lowering::lowerSolver(const Node& node) {
  const Closure closure(*this, node);
  const Terms captured = closure.inputs();
  Terms given = get(node.operands);
  const Terms results = closure.callCutOff(given);
  Terms x = part(results, 0, given.size());
  checkRuleResults(node, 0, typesOf(given), typesOf(x), true);
  for (size_t index = 0; index < x.size(); ++index) {
    x[index] = cast(x[index], source_.type(node.outputs[index]).dtype);
    given[index] = cast(given[index], x[index].dtype());
  }
  x = node.kind() == OpKind::customRoot
          ? withRule(std::make_shared<RootRule>(closure), x, captured)
          : withRule(std::make_shared<LinearSolveRule>(closure, false), x, joined(given, captured));
  set(node.outputs, joined(x, part(results, x.size())));
}

}  // namespace gyre::core
