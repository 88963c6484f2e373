// Functions and solvers with derivatives of their own. The rules are recorded into the graph, and saved with
// it.
#pragma once

#include <functional>

#include "gyre/cpp/transforms.hpp"

namespace gyre {

/// In the place of a `transposeSolve`: the matrix is Hermitian, so `solve` serves for both.
struct Symmetric {};
inline constexpr Symmetric symmetric{};

namespace detail {

/// A call whose rule is being recorded, with the rule's own parameters.
struct RuleCall {
  RuleCall(const void* function, Values args, const void* result)
      : function(function),
        args(std::move(args)),
        result(result),
        outer(innermost()),
        outermost(outer != nullptr ? outer->outermost : this) {
    innermost() = this;
    ++outermost->rules;
  }
  ~RuleCall() { innermost() = outer; }
  RuleCall(const RuleCall&) = delete;
  RuleCall& operator=(const RuleCall&) = delete;

  static const RuleCall*& innermost() {
    thread_local const RuleCall* call = nullptr;
    return call;
  }

  /// Rules may call functions with rules, their own among them, so recording must stop somewhere. Each order
  /// of derivative needs one level, and forward mode of a `customVjp` may need two. Distinct functions may
  /// nest deeper, until one call has recorded so many rules that it must be making them up as it goes.
  bool isTooDeep() const {
    constexpr int kSureDepth = 4, kMostDepth = 20, kMostRules = 256;
    int depth = 0, ownDepth = 0;
    for (const RuleCall* call = this; call != nullptr; call = call->outer, ++depth)
      ownDepth += call->function == function ? 1 : 0;
    return ownDepth > kSureDepth || depth > (outermost->rules > kMostRules ? kSureDepth : kMostDepth);
  }

  const void* function;
  Values args;
  const void* result;
  const RuleCall* outer;
  RuleCall* outermost;
  int rules = 0;  ///< recorded within it, if it is the outermost
};

inline Values beginRule(const Trace& trace, gyre_rule rule, const Flat& operands,
                        const Owned<gyre_settings>& settings) {
  Values params = operands.values(trace);
  check(gyre_rule_begin(trace.graph(), rule, params.size(), params.data(), settings.get(), params.data()));
  return params;
}

inline Tensors nextPart(const Trace& trace, const Values& results, size_t paramCount) {
  Values params(paramCount);
  check(gyre_rule_next(trace.graph(), results.size(), results.data(), params.size(), params.data()));
  return trace.tensorsOf(params);
}

inline Tensors endRule(const Trace& trace, const Values& results, size_t outputCount) {
  Values outputs(outputCount);
  check(gyre_rule_end(trace.graph(), results.size(), results.data(), outputs.size(), outputs.data()));
  return trace.tensorsOf(outputs);
}

/// So that `jvp` and `vjp` can tell whether a function with a rule takes a tuple whole or part by part.
template <class F, class... Args>
concept Takes = std::is_invocable_v < const F&,
        const TensorTree<Args>
&... > ;

/// A lone argument stands for itself, and several are a tuple.
template <class... Args>
auto together(const std::tuple<Args...>& args) {
  if constexpr (sizeof...(Args) == 1) {
    return std::get<0>(args);
  } else {
    return args;
  }
}

/// `recordRule` takes the arguments, the result, and what is left of the rule's parameters.
template <class F, class Args, class RecordRule>
auto recordCustom(gyre_rule rule, const F& fn, const Args& args, const RecordRule& recordRule) {
  using Result = decltype(asTensors(callWithEach(fn, args)));
  return recordTree([&](const Trace& trace) -> Result {
    const Flat flat = flatten(args, "arguments");
    // A rule that calls its function on the same arguments gets the result that is there already.
    for (const RuleCall* call = RuleCall::innermost(); call != nullptr; call = call->outer) {
      if (call->function == &fn && call->args == flat.values(trace))
        return *static_cast<const Result*>(call->result);
    }
    const Values params = beginRule(trace, rule, flat, makeSettings(trace, {{"paths", flat.lines()}}));
    const Result result = asTensors(callWithEach(fn, rebuild(args, trace.tensorsOf(params))));
    const Values results = flatten(result, "").values(trace);
    const size_t given = rule == GYRE_CUSTOM_JVP ? params.size() : results.size();
    Rebuilder<false> rebuilder(nextPart(trace, results, params.size() + results.size() + given));
    const Args ruleArgs = rebuilder.like(args);
    const Result ruleResult = rebuilder.like(result);
    RuleCall call(&fn, flatten(ruleArgs, "").values(trace), &ruleResult);
    const Values derivatives =
        call.isTooDeep() ? Values() : recordRule(trace, ruleArgs, ruleResult, rebuilder);
    return rebuild(result, endRule(trace, derivatives, results.size()));
  });
}

/// `solve` gives `{x, aux}`, and so does this. `last` takes the third part's parameters, and gives its
/// results.
template <class Equation, class T, class Solve, class Last>
auto recordSolver(gyre_rule rule, const Equation& equation, const T& given, const Solve& solve,
                  bool isSymmetric, const Last& last) {
  const bool isRoot = rule == GYRE_CUSTOM_ROOT;
  const char* op = isRoot ? "customRoot" : "customLinearSolve";
  return recordTree([&](const Trace& trace) {
    const Flat flat = flatten(given, isRoot ? "guess" : "b");
    const auto settings = makeSettings(trace, {{"paths", flat.lines()}});
    if (isSymmetric) check(gyre_settings_set_number(settings.get(), "symmetric", 1));
    const auto found =
        solve(equation, rebuild(given, trace.tensorsOf(beginRule(trace, rule, flat, settings))));
    const auto aux = asTensors(std::get<1>(found));
    const Values results = joined(valuesLike(trace, std::get<0>(found), given, op, "the result of solve"),
                                  flatten(aux, "").values(trace));
    const auto image = equation(rebuild(given, nextPart(trace, results, flat.size())));
    const Values images =
        valuesLike(trace, image, given, op, isRoot ? "the result of f" : "the result of matvec");
    const Values solved = last(trace, nextPart(trace, images, flat.size() * (isRoot ? 2 : 1)));
    Rebuilder<false> rebuilder(endRule(trace, solved, results.size()));
    return std::pair{rebuilder.like(given), rebuilder.like(aux)};
  });
}

template <class Solve>
auto withNoAux(const Solve& solve) {
  if constexpr (std::is_same_v<Solve, Symmetric> || std::is_same_v<Solve, None>) {
    return solve;
  } else {
    return [&solve](const auto& equation, const auto& given) {
      return std::pair{solve(equation, given), none};
    };
  }
}

}  // namespace detail

/// `fn`, differentiated by `rule(primals, tangents)`, which gives `{result, tangent}`. With several
/// arguments, those two are tuples. Reverse mode transposes the rule, which must then be linear in the
/// tangents.
template <class F, class Rule>
auto customJvp(F fn, Rule rule) {
  return [ fn = std::move(fn),
           rule = std::move(rule) ]<class... Args>(const Args&... args) requires detail::Takes<F, Args...> {
    const auto recordRule = [&](const detail::Trace& trace, const auto& primals, const auto& result,
                                auto& rest) {
      const auto both = rule(detail::together(primals), detail::together(rest.like(primals)));
      return detail::joined(
          detail::valuesLike(trace, std::get<1>(both), result, "customJvp", "the rule's tangent"),
          detail::valuesLike(trace, std::get<0>(both), result, "customJvp", "the rule's result"));
    };
    return detail::recordCustom(GYRE_CUSTOM_JVP, fn, detail::asTensors(std::tie(args...)), recordRule);
  };
}

/// `fn`, differentiated by `backward(saved, cotangent)`, which gives the gradient, or a tuple of them for
/// several arguments. `forward` takes the arguments, and gives `{result, saved}`.
template <class F, class Forward, class Backward>
auto customVjp(F fn, Forward forward, Backward backward) {
  return [ fn = std::move(fn), forward = std::move(forward), backward = std::move(backward) ]<class... Args>(
      const Args&... args) requires detail::Takes<F, Args...> {
    const auto recordRule = [&](const detail::Trace& trace, const auto& primals, const auto& result,
                                auto& rest) {
      const auto both = detail::callWithEach(forward, primals);
      const auto gradients = backward(std::get<1>(both), rest.like(result));
      return detail::joined(
          detail::valuesLike(trace, gradients, detail::together(primals), "customVjp", "backward's result"),
          detail::valuesLike(trace, std::get<0>(both), result, "customVjp", "forward's result"));
    };
    return detail::recordCustom(GYRE_CUSTOM_VJP, fn, detail::asTensors(std::tie(args...)), recordRule);
  };
}

/// As below, but the solvers give `{x, aux}`, and so does this. `aux` has no derivative.
template <class Matvec, class T, class Solve, class TransposeSolve>
auto customLinearSolve(const Matvec& matvec, const T& b, const Solve& solve,
                       const TransposeSolve& transposeSolve, HasAux /*tag*/) {
  constexpr bool kIsSymmetric = std::is_same_v<TransposeSolve, Symmetric>;
  const auto last = [&](const detail::Trace& trace, const detail::Tensors& params) -> detail::Values {
    if constexpr (kIsSymmetric || std::is_same_v<TransposeSolve, None>) {
      return {};
    } else {
      const auto vecmat = [&](const detail::TensorTree<T>& x) {
        return linearTranspose(std::cref(matvec), x)(x);
      };
      const auto found = transposeSolve(vecmat, detail::rebuild(b, params));
      return detail::valuesLike(trace, std::get<0>(found), b, "customLinearSolve",
                                "the result of transposeSolve");
    }
  };
  return detail::recordSolver(GYRE_CUSTOM_LINEAR_SOLVE, matvec, b, solve, kIsSymmetric, last);
}

/// The x for which the linear `matvec` gives `b`, as `solve(matvec, b)` finds it. Its derivatives, by `b` and
/// by whatever `matvec` captures, come from further solves. Reverse mode needs `transposeSolve`, which is
/// given the conjugate transpose, or `symmetric` in its place.
template <class Matvec, class T, class Solve, class TransposeSolve = None>
detail::TensorTree<T> customLinearSolve(const Matvec& matvec, const T& b, const Solve& solve,
                                        const TransposeSolve& transposeSolve = {}) {
  return customLinearSolve(matvec, b, detail::withNoAux(solve), detail::withNoAux(transposeSolve), hasAux)
      .first;
}

/// As below, but `solve` gives `{x, aux}`, and so does this. `none` stands for the dense `tangentSolve`.
template <class F, class T, class Solve, class TangentSolve>
auto customRoot(const F& f, const T& guess, const Solve& solve, const TangentSolve& tangentSolve,
                HasAux /*tag*/) {
  const auto last = [&](const detail::Trace& trace, const detail::Tensors& params) -> detail::Values {
    if constexpr (std::is_same_v<TangentSolve, None>) {
      return {};
    } else {
      const auto root = detail::rebuild(guess, params), y = detail::rebuild(guess, params, params.size() / 2);
      const auto slope = [&](const detail::TensorTree<T>& direction) {
        return jvp(std::cref(f), root, direction).second;
      };
      return detail::valuesLike(trace, tangentSolve(slope, y), guess, "customRoot",
                                "the result of tangentSolve");
    }
  };
  return detail::recordSolver(GYRE_CUSTOM_ROOT, f, guess, solve, false, last);
}

/// An x at which `f` is zero, as `solve(f, guess)` finds it. Its derivatives, by whatever `f` captures, come
/// from the implicit function theorem. `tangentSolve(g, y)` solves `g(x) = y`, where `g` is the Jacobian at
/// the root.
template <class F, class T, class Solve, class TangentSolve = None>
detail::TensorTree<T> customRoot(const F& f, const T& guess, const Solve& solve,
                                 const TangentSolve& tangentSolve = {}) {
  return customRoot(f, guess, detail::withNoAux(solve), tangentSolve, hasAux).first;
}

}  // namespace gyre
