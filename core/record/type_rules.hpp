// What may stand where. The Builder checks these with open sizes, and lowering again with known ones.
#pragma once

#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace gyre::core {

/// What the node's {paths} call one of its leaves, or `fallback` and the index.
std::string pathOf(const Attrs& attrs, size_t index, std::string_view fallback);
void setPaths(Attrs& attrs, const std::vector<std::string>& paths);

/// Whether `value` takes the dtype of `place` with no `astype`: it has it already, or it is weak and can.
bool takesTypeOf(const Type& value, const Type& place);

void checkState(const Call& loop, size_t index, const Type& state, const Type& next);
/// How messages speak of a cond. One that is part of a `switchCase` has the first {case} of its second side.
struct BranchWords {
  explicit BranchWords(const Call& cond);

  const char* op = "cond";
  std::string first = "the first branch", second = "the second";
};

/// The type of a cond's output.
Type unifyBranches(const Call& cond, size_t index, const Type& first, const Type& second);
void checkDifferentiable(std::string_view subject, const Type& type);
/// Whether a tangent or a cotangent of `primal` may have the dtype of `given`.
bool isDerivativeFor(const Type& given, const Type& primal);
/// That `given` can be the tangent or cotangent, as `role` says, of `primal`.
void checkDerivative(std::string_view op, std::string_view role, const std::string& path, const Type& primal,
                     const Type& given);
/// For any write. Of the row in an `assignAt`, it checks only the dtype.
void checkWrite(const Call& write, const Type& value);

/// The number of trips: `length` if it is given, which must agree with the rows of `xs`.
Size scanLength(const Call& scan, std::optional<Size> length, const std::vector<Type>& xs);
/// The mapped axis of each argument, not negative.
std::vector<int> mappedAxes(const Call& map, const std::vector<Type>& args);
Size laneCount(const Call& map, const std::vector<Type>& args);
/// Where a result of this rank gets its lanes; nothing if it is the same for all of them.
std::optional<int> outputAxis(const Call& map, size_t index, int rank);

}  // namespace gyre::core
