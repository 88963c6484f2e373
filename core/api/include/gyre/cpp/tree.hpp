// Trees: tensors, numbers and variables, nested in tuples, pairs, arrays, vectors and Named. A vector of
// numbers is one tensor.
#pragma once

#include <array>
#include <tuple>

#include "gyre/cpp/named.hpp"
#include "gyre/cpp/variable.hpp"

namespace gyre {

/// The tree with nothing in it, such as the `xs` of a scan that has only a length.
using None = std::tuple<>;
inline constexpr None none{};

namespace detail {

template <class T>
concept IsLeaf = !std::is_same_v<T, Named> && std::is_convertible_v<const T&, Tensor>;

template <class T>
concept IsTuple = !IsLeaf<T> && requires {
  std::tuple_size<T>::value;
};

template <class T>
inline constexpr bool kIsArray = false;
template <class T, size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

/// A tree's leaves, and what to call them.
struct Flat {
  using Leaf = std::variant<Tensor, Variable>;

  size_t size() const { return leaves.size(); }

  /// Variables are read.
  Tensors tensors() const {
    Tensors result;
    for (const Leaf& leaf : leaves)
      result.push_back(std::visit([](const auto& x) -> Tensor { return x; }, leaf));
    return result;
  }

  /// Variables become references.
  Values values(const Trace& trace) const {
    Values result;
    for (const Leaf& leaf : leaves) {
      const auto* variable = std::get_if<Variable>(&leaf);
      result.push_back(variable != nullptr
                           ? fetch<gyre_value>(gyre_reference, trace.graph(), variable->handle())
                           : trace.valueOf(std::get<Tensor>(leaf)));
    }
    return result;
  }

  /// As the `paths` setting takes them.
  std::string lines() const {
    std::string text;
    for (std::string path : paths) {
      std::replace(path.begin(), path.end(), '\n', ' ');
      text += path + '\n';
    }
    return text;
  }

  template <class T>
  Flat& add(const T& tree, const std::string& path) {
    if constexpr (IsLeaf<T>) {
      leaves.emplace_back(
          std::in_place_type<std::conditional_t<std::is_same_v<T, Variable>, Variable, Tensor>>, tree);
      paths.push_back(path);
    } else if constexpr (std::is_same_v<T, Named>) {
      for (const auto& [name, tensor] : tree) add(tensor, member(path, name));
    } else {
      size_t index = 0;
      [[maybe_unused]] const auto addPart = [&](const auto& part) { add(part, entry(path, index++)); };
      if constexpr (IsTuple<T>) {
        std::apply([&](const auto&... parts) { (addPart(parts), ...); }, tree);
      } else {
        static_assert(!std::is_arithmetic_v<std::remove_cvref_t<decltype(*std::begin(tree))>>,
                      "these numbers are no tensor; copy them with gyre::tensor, as one of the seven types");
        for (const auto& part : tree) addPart(part);
      }
    }
    return *this;
  }

  /// The same leaves in the order of `expected`, which must have the same paths.
  Flat orderedLike(const Flat& expected, const char* op, const char* subject) const {
    if (paths == expected.paths) return *this;
    const auto refuse = [&](const char* fault, const std::string& path) {
      throw Error(ErrorCode::shape, std::string(op) + ": " + subject + fault + path);
    };
    Flat ordered;
    for (const std::string& path : expected.paths) {
      const auto found = std::find(paths.begin(), paths.end(), path);
      if (found == paths.end()) refuse(" has no tensor for ", path);
      ordered.leaves.push_back(leaves[static_cast<size_t>(found - paths.begin())]);
      ordered.paths.push_back(path);
    }
    for (const std::string& path : paths) {
      if (std::count(expected.paths.begin(), expected.paths.end(), path) == 0) refuse(" has an extra ", path);
    }
    return ordered;
  }

  std::vector<Leaf> leaves;
  std::vector<std::string> paths;
  /// Paths are `a.0` rather than `a[0]`, as the names of outputs are.
  bool dotted = false;

 private:
  static std::string member(const std::string& path, const std::string& name) {
    return path.empty() ? name : path + '.' + name;
  }
  std::string entry(const std::string& path, size_t index) const {
    return dotted ? member(path, std::to_string(index)) : path + '[' + std::to_string(index) + ']';
  }
};

template <class T>
Flat flatten(const T& tree, const std::string& path) {
  Flat flat;
  flat.add(tree, path);
  return flat;
}

/// Puts tensors, one after another, in the places of trees' leaves. A loop's state `keepsVariables`.
template <bool keepsVariables>
class Rebuilder {
 public:
  explicit Rebuilder(Tensors tensors, size_t first = 0) : tensors_(std::move(tensors)), next_(first) {}

  template <class T>
  auto like(const T& tree) {
    if constexpr (keepsVariables && std::is_same_v<T, Variable>) {
      ++next_;
      return tree;
    } else if constexpr (IsLeaf<T>) {
      return tensors_.at(next_++);
    } else if constexpr (std::is_same_v<T, Named>) {
      Named result;
      for (const auto& [name, tensor] : tree) result.set(name, like(tensor));
      return result;
    } else if constexpr (IsTuple<T>) {
      return likeParts(tree, std::make_index_sequence<std::tuple_size_v<T>>());
    } else {
      std::vector<decltype(like(*tree.begin()))> result;
      result.reserve(tree.size());
      for (const auto& part : tree) result.push_back(like(part));
      return result;
    }
  }

 private:
  // Braces make the calls run from left to right.
  template <class T, size_t... I>
  auto likeParts(const T& tree, std::index_sequence<I...> /*indices*/) {
    if constexpr (kIsArray<T>) {
      return std::array<decltype(like(tree[0])), sizeof...(I)>{like(tree[I])...};
    } else if constexpr (requires { tree.second; }) {
      return std::pair<decltype(like(tree.first)), decltype(like(tree.second))>{like(tree.first),
                                                                                like(tree.second)};
    } else {
      return std::tuple<decltype(like(std::get<I>(tree)))...>{like(std::get<I>(tree))...};
    }
  }

  Tensors tensors_;
  size_t next_;
};

template <class T>
auto rebuild(const T& like, Tensors tensors, size_t first = 0) {
  return Rebuilder<false>(std::move(tensors), first).like(like);
}

template <class T>
auto rebuildState(const T& like, Tensors tensors) {
  return Rebuilder<true>(std::move(tensors)).like(like);
}

/// `T` with a Tensor for each leaf.
template <class T>
using TensorTree = decltype(rebuild(std::declval<const T&>(), {}));
template <class T>
using StateTree = decltype(rebuildState(std::declval<const T&>(), {}));

/// A callback that returns nothing gives `none`.
template <class F, class... Args>
auto callForTree(F& callback, const Args&... args) {
  if constexpr (std::is_void_v<std::invoke_result_t<F&, const Args&...>>) {
    callback(args...);
    return None();
  } else {
    return callback(args...);
  }
}

template <class F, class... Args>
auto callWithEach(F& callback, const std::tuple<Args...>& args) {
  return std::apply([&](const auto&... each) { return callForTree(callback, each...); }, args);
}

/// Gives the state whole if the callback takes it so, and otherwise part by part.
template <class F, class State, class... Before>
auto callWithState(F& callback, const State& state, const Before&... before) {
  if constexpr (IsTuple<State> && !std::is_invocable_v<F&, const Before&..., const State&>) {
    return std::apply([&](const auto&... parts) { return callForTree(callback, before..., parts...); },
                      state);
  } else {
    return callForTree(callback, before..., state);
  }
}

inline Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace detail
}  // namespace gyre
