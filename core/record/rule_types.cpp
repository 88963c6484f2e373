#include "record/rule_types.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "graph/liveness.hpp"
#include "graph/structure.hpp"
#include "graph/variable.hpp"
#include "record/type_rules.hpp"

namespace gyre::core {
namespace {

std::vector<Type> typesIn(const Graph& graph, const Values& values) {
  std::vector<Type> types;
  for (const Value value : values) {
    types.push_back(graph.type(value));
    types.back().weakness = std::min(types.back().weakness, Weakness::weak);
  }
  return types;
}

/// A solver's answer has the types of what it was given, unless those are weak.
std::vector<Type> solutionTypes(const Graph& graph, const Node& solver) {
  std::vector<Type> types = typesIn(graph, solver.operands);
  const std::vector<Type> results = typesIn(graph, graph.regions[solver.regions[0]].results);
  for (size_t index = 0; index < types.size(); ++index) {
    if (types[index].isWeak() && isComplex(types[index].dtype) == isComplex(results[index].dtype) &&
        isInexact(results[index].dtype))
      types[index] = {results[index].dtype, types[index].shape, results[index].weakness};
  }
  return types;
}

/// A region that runs only in a derivative has no place among the program's writes. Nor can a region that is
/// lowered apart look back at work outside it.
void checkSelfContained(const Graph& graph, const Node& construct, size_t region) {
  const RegionId id = construct.regions[region];
  const OpKind kind = construct.kind();
  const bool mayWrite = isSolver(kind) || (hasRule(kind) && region == 0);
  forEachIn(graph, id, [&](const Node& node) {
    if (isWrite(node.kind()) && !mayWrite) {
      fail(ErrorCode::value, construct.op->name, ": ", partName(kind, region), " cannot change ",
           *node.variable, ", as it runs only within a derivative; return the value instead");
    }
    if (!looksBack(node.kind())) return;
    for (const Value x : gradientOperandsOf(node).xs) {
      if (isMadeIn(graph, x, id)) continue;
      fail(ErrorCode::value, construct.op->name, ": ", partName(kind, region),
           " takes a gradient by a tensor from outside it; use grad or vjp on a function of that tensor");
    }
  });
}

/// That what `giver` gives fits the arguments, if `areArguments`, or else the results.
void checkFit(const Call& construct, const char* giver, bool areArguments, const std::vector<Type>& like,
              const std::vector<Type>& results, bool shapesOnly) {
  if (results.size() != like.size())
    fail(ErrorCode::shape, construct.op->name, ": ", giver, " must give ", like.size(),
         " tensors, but it gives ", results.size());
  for (size_t index = 0; index < like.size(); ++index) {
    const Type &wanted = like[index], &given = results[index];
    const bool shapesDiffer = wanted.shape != given.shape;
    if (!shapesDiffer && (shapesOnly || isDerivativeFor(given, wanted))) continue;
    fail(shapesDiffer ? ErrorCode::shape : ErrorCode::type, construct.op->name, ": ",
         areArguments ? pathOf(construct.attrs, index, "arguments") : text("result ", index), " is ", wanted,
         ", but ", giver, " gives ", given, " for it");
  }
}

}  // namespace

const char* partName(OpKind kind, size_t region) {
  if (region == 0) return isSolver(kind) ? "solve" : "the function";
  if (kind == OpKind::customRoot) return region == 1 ? "f" : "tangentSolve";
  if (kind == OpKind::customLinearSolve) return region == 1 ? "matvec" : "transposeSolve";
  return kind == OpKind::customJvp ? "the rule" : "backward";
}

std::vector<Type> firstParamTypes(const Call& construct, const std::vector<Type>& operands) {
  const OpKind kind = construct.op->kind;
  if (hasRule(kind) && !isSolver(kind)) return operands;
  const int count = construct.attrs.integer("primals", static_cast<int>(operands.size()));
  if (count < 0 || count > std::ssize(operands))
    fail(ErrorCode::value, "linearTranspose: it has more primals than operands");
  for (size_t index = 0; index < static_cast<size_t>(count); ++index)
    checkDifferentiable(text(construct.op->name, ": ", pathOf(construct.attrs, index, "arguments")),
                        operands[index]);
  return part(operands, 0, static_cast<size_t>(count));
}

void checkRuleResults(const Call& construct, size_t region, const std::vector<Type>& like,
                      const std::vector<Type>& results, bool shapesOnly) {
  const OpKind kind = construct.op->kind;
  checkFit(construct, partName(kind, region), kind != OpKind::customJvp, like, results, shapesOnly);
}

void checkRuleOuts(const Call& construct, const std::vector<Type>& like, const std::vector<Type>& outs,
                   bool shapesOnly) {
  checkFit(construct, construct.op->kind == OpKind::customJvp ? "the rule's out" : "forward", false, like,
           outs, shapesOnly);
}

std::vector<Type> afterRulePart(const Graph& graph, const Node& construct) {
  const OpKind kind = construct.kind();
  const size_t region = construct.regions.size() - 1;
  checkSelfContained(graph, construct, region);
  const std::vector<Type> operands = typesIn(graph, construct.operands);
  std::vector<Type> results;
  for (const Value result : graph.regions[construct.regions[region]].results)
    results.push_back(graph.type(result));

  if (kind == OpKind::linearTranspose) {
    const auto count = static_cast<size_t>(construct.attrs.integer("primals"));
    if (results.size() != operands.size() - count)
      fail(ErrorCode::value, "linearTranspose: each result needs a cotangent");
    for (size_t index = 0; index < results.size(); ++index)
      checkDerivative("linearTranspose", "cotangent", pathOf(construct.attrs, count + index, "result"),
                      results[index], operands[count + index]);
    return {};
  }
  // A last region with no results has been left out.
  const bool isLeftOut = results.empty() && static_cast<int>(region) + 1 == regionCount(kind);
  if (!isSolver(kind)) {
    const std::vector<Type> outputs = ruleOutputTypes(graph, construct);
    const std::vector<Type>& like = kind == OpKind::customJvp ? outputs : operands;
    if (region > 0 && results.size() == like.size() + outputs.size()) {
      checkRuleOuts(construct, outputs, part(results, like.size()));
      results.resize(like.size());
    }
    if (region > 0 && !isLeftOut) checkRuleResults(construct, region, like, results);
    return joined(joined(operands, outputs), kind == OpKind::customJvp ? operands : outputs);
  }
  if (region == 0) {
    results.resize(std::min(results.size(), operands.size()));
    checkRuleResults(construct, 0, operands, results);
  }
  const std::vector<Type> x = solutionTypes(graph, construct);
  if (region > 0 && !isLeftOut) checkRuleResults(construct, region, x, results);
  return kind == OpKind::customRoot && region == 1 ? joined(x, x) : x;
}

std::vector<Type> ruleOutputTypes(const Graph& graph, const Node& construct) {
  const Region& first = graph.regions[construct.regions[0]];
  if (construct.kind() == OpKind::linearTranspose) return typesIn(graph, first.params);
  if (!isSolver(construct.kind())) return typesIn(graph, first.results);
  return joined(solutionTypes(graph, construct),
                typesIn(graph, part(first.results, construct.operands.size())));
}

void checkJacobianLeaf(std::string_view op, std::string_view role, const Type& type) {
  if (isFloat(type.dtype)) return;
  fail(ErrorCode::type, op, ": ", role, " is ", type, ", but a Jacobian is of real floats; ",
       isComplex(type.dtype) ? "take the real and imaginary parts apart, or use jvp or vjp"
                             : "convert it with astype");
}

}  // namespace gyre::core
