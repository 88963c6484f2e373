// Whole matrices of derivatives, of real functions. Each is a tree like the chosen argument, or a tuple of
// those, whose tensors have the axes of the result and then those of the argument. If the result is a tree,
// there is a vector with one of these for each of its tensors.
#pragma once

#include "gyre/cpp/transforms.hpp"

namespace gyre {
namespace detail {

template <size_t... Argnums, class F, class Args>
auto recordJacobian(bool forward, F& fn, const Args& args) {
  return recordTree([&](const Trace& trace) {
    auto given = asTensors(args);
    const Values xs = trackChosen<Argnums...>(trace, given);
    const auto result = callWithEach(fn, given);
    const Values ys = flatten(result, "result").values(trace);
    Values blocks(ys.size() * xs.size());
    check(gyre_jacobian(trace.graph(), forward ? 1 : 0, ys.size(), ys.data(), xs.size(), xs.data(),
                        blocks.data()));

    Rebuilder<false> rebuilder(trace.tensorsOf(blocks));
    const auto nextRow = [&] {
      if constexpr (sizeof...(Argnums) == 1) {
        return rebuilder.like(std::get<Argnums...>(given));
      } else {
        return rebuilder.like(std::tie(std::get<Argnums>(given)...));
      }
    };
    if constexpr (IsLeaf<std::remove_const_t<decltype(result)>>) {
      return nextRow();
    } else {
      std::vector<decltype(nextRow())> rows;
      while (rows.size() < ys.size()) rows.push_back(nextRow());
      return rows;
    }
  });
}

}  // namespace detail

/// A function that gives the Jacobian by argument `First`, and by any `More`. Forward mode, which suits few
/// inputs.
template <size_t First = 0, size_t... More, class F>
auto jacfwd(F fn) {
  return [fn = std::move(fn)](const auto&... args) {
    return detail::recordJacobian<First, More...>(true, fn, std::tie(args...));
  };
}

/// As `jacfwd`, in reverse mode, which suits few outputs.
template <size_t First = 0, size_t... More, class F>
auto jacrev(F fn) {
  return [fn = std::move(fn)](const auto&... args) {
    return detail::recordJacobian<First, More...>(false, fn, std::tie(args...));
  };
}

/// `jacfwd` of `jacrev`.
template <size_t First = 0, size_t... More, class F>
auto hessian(F fn) {
  return jacfwd<First, More...>(jacrev<First, More...>(std::move(fn)));
}

}  // namespace gyre
