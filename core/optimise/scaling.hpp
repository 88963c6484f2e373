// Moves the scaling of Fourier transforms into the elementwise work before or after them.
#pragma once

#include <unordered_map>

#include "emit/rewriter.hpp"

namespace gyre::core {

class ScalingFolder {
 public:
  ScalingFolder(const Graph& source, const Liveness& live);

  /// What a node becomes if it is a transform with such a neighbour, and otherwise nothing.
  Term fold(const Node& node, Rewriter& pass) const;

 private:
  enum class Side : uint8_t { before, after };
  std::unordered_map<const Node*, Side> sides_;
};

}  // namespace gyre::core
