// vmap for passes that come before the planner's, and for the rules that it meets.
#pragma once

#include "emit/control.hpp"
#include "ops/rule.hpp"

namespace gyre::core {

/// A MapBuilder that batches its region at once, unless that would take a large sum for each lane.
class Vectoriser : private MapBuilder {
 public:
  using MapBuilder::MapBuilder;

  /// Results that are `shared` must be the same for all lanes, and get no axis for them.
  Terms end(const Terms& results, std::vector<bool> shared = {});
};

/// A rule that is batched by running it for each lane.
class LaneWiseRule : public Rule {
 public:
  std::shared_ptr<const Rule> overLanes(Size lanes, std::vector<bool> mapped) const final;
};

}  // namespace gyre::core
