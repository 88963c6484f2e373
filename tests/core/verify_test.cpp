// A lowered graph that breaks an invariant is an `internal` error, and never reaches a device.
#include "cpu/cpu_device.hpp"
#include "driver/compile.hpp"
#include "lower/lower.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

using core::Graph;
using core::Node;

/// What planning says of a loop over [vector, scalar], after `damage` to it.
std::string errorAfter(const std::function<void(Graph&, Node& loop, core::Region& body)>& damage) {
  const GraphPtr recorded = record({{40}, {}}, [](const Xs& in) {
    return forLoop(3, in, [&](X, const Xs& state) {
      return Xs{op("sin", {state[0] * in[1]}), state[1] + 1};
    });
  });
  core::Lowered lowered = core::lower(*recorded, {{40}, {}}, nullptr);
  Node& loop = lowered.graph.nodes[lowered.graph.root().nodes.back()];
  damage(lowered.graph, loop, lowered.graph.regions[loop.regions[0]]);
  return errorOf([&] { return core::compileLowered(lowered, {}, core::makeCpuDevice())->explain(); });
}

TEST(Verify, PassesASoundGraph) {
  EXPECT_EQ(errorAfter([](Graph&, Node&, core::Region&) {}), "");
}

TEST(Verify, FindsStateThatChangesItsType) {
  const auto damage = [](Graph&, Node&, core::Region& body) { body.results[2] = body.results[1]; };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"forLoop", "changes its type"}));
}

TEST(Verify, FindsAUseBeforeItsValue) {
  const auto damage = [](Graph&, Node&, core::Region& body) { std::swap(body.nodes[0], body.nodes[1]); };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"sin", "not in scope"}));
}

TEST(Verify, FindsAValueThatLeavesItsRegion) {
  const auto damage = [](Graph& graph, Node&, core::Region& body) {
    graph.regions[core::kRoot].results[0] = body.results[1];
  };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"not in scope"}));
}

TEST(Verify, FindsAMissingCapture) {
  const auto damage = [](Graph&, Node& loop, core::Region&) { loop.captures.clear(); };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"mul", "not captured"}));
}

TEST(Verify, FindsAResultOfTheWrongType) {
  const auto damage = [](Graph& graph, Node&, core::Region& body) {
    graph.nodes[body.nodes[1]].operands[0] = body.params[2];
  };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"sin", "does not follow"}));
}

TEST(Verify, FindsANodeThatHasNoPlace) {
  const auto damage = [](Graph& graph, Node&, core::Region& body) {
    graph.nodes[body.nodes[1]].op = &core::structuralOp(core::OpKind::snapshot);
  };
  EXPECT_TRUE(isError(errorAfter(damage), "internal", {"snapshot", "no place"}));
}

}  // namespace
}  // namespace gyre::sketch
