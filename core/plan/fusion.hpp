// What may be fused with what. The scheduler asks, and knows no more than this.
#pragma once

#include <optional>
#include <unordered_map>

#include "generate/axes.hpp"
#include "graph/liveness.hpp"

namespace gyre::core {

struct Role {
  enum class Kind : uint8_t {
    alone,   ///< an item of its own
    member,  ///< of a group
    lazy,    ///< computed again by each group that reads it; a view becomes an item if anything else does
  };

  Kind kind = Kind::alone;
  // The rest is about a member.
  std::vector<int64_t> loops;
  /// The run of those that it reduces. Its result is then not there until the group is done.
  std::optional<std::pair<int, int>> reduced;
  bool staysApart = false;
  /// Its part of the most that one group may hold.
  double share = 0;
};

class Fusion {
 public:
  virtual ~Fusion() = default;
  virtual Role roleOf(const Node& node) const = 0;
  /// Whether a member or a lazy node reads an operand only at its own place along the loops.
  virtual bool isAligned(const Node& node, size_t operand) const = 0;
};

/// For the step-by-step plan: a group is one kernel, of elementwise work on one shape.
class KernelFusion final : public Fusion {
 public:
  KernelFusion(const Graph& graph, bool fuses) : graph_(graph), fuses_(fuses) {}
  Role roleOf(const Node& node) const override;
  bool isAligned(const Node& /*node*/, size_t /*operand*/) const override { return true; }

 private:
  const Graph& graph_;
  bool fuses_;
};

/// For generated code: a group is one routine. Views, joins and whatever is cheap to compute again are lazy.
class RoutineFusion final : public Fusion {
 public:
  RoutineFusion(const Graph& graph, const Liveness& live, RegionId region, const code::Target& target);
  Role roleOf(const Node& node) const override;
  bool isAligned(const Node& node, size_t operand) const override;
  const code::Unrolling& unrolling() const { return unrolling_; }

 private:
  /// What the nodes after a value ask of it.
  struct Demand {
    int64_t readings = 0;  ///< how many times groups would compute it, were it lazy
    int depth = 0;         ///< the most lazy nodes between it and a group
    int joins = 0;         ///< the most lazy joins
    bool isStored = false;
    bool fillsJoin = false;  ///< it is most of a join, or part of a formula that is
  };
  struct Facts {
    Traversal traversal;
    Role::Kind kind;
    double weight;
  };

  void unrollTakenApart(const Node& node);
  Facts decide(const Node& node, const Traversal& traversal, const Demand& demand) const;
  bool isLargeProduct(const Node& node, const Traversal& traversal) const;
  Role::Kind decideJoin(const Node& node, const Demand& demand) const;
  void passOn(const Node& node, const Demand& demand);
  bool keepsLoops(const Node& view) const;
  bool readsAxesApart(const Node& view) const;

  const Graph& graph_;
  const code::Target& target_;
  code::Unrolling unrolling_;
  std::unordered_map<Value, Demand> demands_;
  std::unordered_map<const Node*, Facts> facts_;  ///< of those that are not alone
};

/// The shape that a kernel's node runs over.
const Shape& kernelDomainOf(const Graph& graph, const Node& node);

}  // namespace gyre::core
