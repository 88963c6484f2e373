// The types of the constructs that bring their own derivatives, and of transposes and Jacobians.
#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

/// What users call a region of such a construct.
const char* partName(OpKind kind, size_t region);

/// Those of the parameters of its first region, given those of its operands.
std::vector<Type> firstParamTypes(const Call& construct, const std::vector<Type>& operands);
/// Checks the region that has just been closed, and gives the types of the parameters of the next.
std::vector<Type> afterRulePart(const Graph& graph, const Node& construct);
std::vector<Type> ruleOutputTypes(const Graph& graph, const Node& construct);

/// That the results of a region fit what they are the tangents, gradients or solutions of. Once the graph is
/// lowered, only their shapes can be new.
void checkRuleResults(const Call& construct, size_t region, const std::vector<Type>& like,
                      const std::vector<Type>& results, bool shapesOnly = false);

/// The same for the results as a rule computes them.
void checkRuleOuts(const Call& construct, const std::vector<Type>& like, const std::vector<Type>& outs,
                   bool shapesOnly = false);

void checkJacobianLeaf(std::string_view op, std::string_view role, const Type& type);

}  // namespace gyre::core
