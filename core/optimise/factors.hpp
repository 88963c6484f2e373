// Stores the factors of a product in the order in which generated code reads them best.
#pragma once

#include "code/routine.hpp"
#include "emit/rewriter.hpp"

namespace gyre::core {

/// What a node of `source` becomes, if it is a product that repays a copy of a factor, and otherwise nothing.
Term withArrangedFactors(const Graph& source, const Node& node, Rewriter& pass, const code::Target& target);

}  // namespace gyre::core
