// Work on all the leaves of a tree.
#pragma once

#include "gyre/cpp/ops.hpp"
#include "gyre/cpp/tree.hpp"

namespace gyre::tree {

/// Variables are read.
template <class Tree>
std::vector<Tensor> leaves(const Tree& tree) {
  return detail::flatten(tree, "tree").tensors();
}

/// A tree like the first, of what `function` gives for each leaf and those in its place in the others.
template <class Function, class Tree, class... Others>
detail::TensorTree<Tree> map(Function function, const Tree& tree, const Others&... others) {
  const detail::Flat flat = detail::flatten(tree, "tree");
  detail::Tensors results = flat.tensors();
  const auto mapWith = [&](const auto&... lists) {
    for (size_t leaf = 0; leaf < results.size(); ++leaf)
      results[leaf] = function(results[leaf], lists[leaf]...);
  };
  mapWith(detail::flatten(others, "tree").orderedLike(flat, "tree.map", "a later tree").tensors()...);
  return detail::rebuild(tree, std::move(results));
}

/// All the elements as one vector, and a function that makes a tree like this one from such a vector.
template <class Tree>
auto ravel(const Tree& tree) {
  const detail::Tensors parts = leaves(tree);
  detail::Tensors vectors;
  std::vector<Size> ends;
  std::vector<std::pair<Shape, DType>> types;
  for (const Tensor& part : parts) {
    vectors.push_back(reshape(part, -1));
    const Size size = shapeOf(vectors.back()).sizes[0];
    const auto* before = ends.empty() ? nullptr : detail::TensorAccess::as<double>(ends.back());
    const auto* known = detail::TensorAccess::as<double>(size);
    ends.push_back(ends.empty() ? size : (before && known ? Size(*before + *known) : add(ends.back(), size)));
    types.emplace_back(shapeOf(part), part.dtype());
  }
  const Tensor all = parts.empty() ? zeros(0) : concat(vectors);
  const auto unravel = [like = detail::rebuild(tree, parts), ends, types,
                        dtype = all.dtype()](const Tensor& vector) {
    const Tensor checked = reshape(vector, ends.empty() ? Size(0) : ends.back());
    detail::Tensors pieces;
    for (const auto& [shape, own] : types) {
      const size_t place = pieces.size();
      const Tensor piece =
          reshape(slice(checked, place == 0 ? Size(0) : ends[place - 1], ends[place]), shape);
      pieces.push_back(own == dtype ? piece : astype(piece, own));
    }
    return detail::rebuild(like, std::move(pieces));
  };
  return std::pair{all, unravel};
}

}  // namespace gyre::tree
