// The routine of a group of nodes that run over the same loops.
#pragma once

#include "generate/tiling.hpp"

namespace gyre::core::code {

struct Group {
  /// Their domains have the same loops, and those that reduce any of these reduce the same. A copy has none.
  std::vector<const Node*> members;
  Unrolling unrolling;
  /// All that the members read. What lies between these and them is computed wherever it is read.
  StoredValues stored;
  /// Members, or the stored tensor that is copied, with where each goes.
  std::vector<std::pair<Value, Stored>> outputs;
  /// Of all the memories, in bytes.
  std::vector<uint64_t> sizes;
  /// The memory of the lane count, if there is one.
  std::optional<int32_t> lanes;
};

/// Less work than this, in nanoseconds, is done before other threads would have woken.
inline constexpr double kSmallestSharedTime = 25'000;

class GroupWriter {
 public:
  GroupWriter(const Graph& graph, Group group, const Target& target);

  /// Whether an output may be the very memory of an input of its size.
  bool canOverwrite(size_t output, int32_t memory) const;
  /// If it is more than 1, threads share the reduced loops. Each output that `isTotal` then has that many
  /// parts, one after another, and the caller reduces them.
  int64_t parts() const { return parts_; }
  bool isTotal(size_t output) const;
  /// If there are parts: the outputs that are places of extremes, in order. The extremes themselves have as
  /// many parts, in further memories.
  const std::vector<std::pair<Value, Stored>>& extremes() const { return extremes_; }
  /// Of its largest domain.
  int64_t elements() const;
  RoutineWork write() const;

 private:
  /// What a pass through the body computes: a member, or the tensor that is copied.
  struct Job {
    Value value;
    const Node* node = nullptr;
    Traversal traversal;
    std::optional<size_t> output;
    std::vector<int> loopAxes, keptAxes, reducedAxes;  ///< the last two are unrolled
    bool isTotal = false;                              ///< a loop is reduced
  };
  /// A loop that is cut into `count` stretches, each of `length` pieces.
  struct Split {
    size_t loop;
    int64_t length, count;
  };
  class Body;

  bool canRunFlat() const;
  /// Lists the jobs, surveys them and chooses their tiling.
  void arrange(const Unrolling& unrolling);
  void chooseShares();
  void split(size_t loop, int64_t length);
  /// Makes the shares short enough to pause between, if they are not.
  void shortenShares();
  /// For a target with a thread for each share.
  void shareAmongThreads();
  void addRoomForExtremes();
  int64_t shares() const;

  const Graph& graph_;
  Group group_;
  const Target& target_;
  std::vector<Job> jobs_;
  size_t axisCount_ = 0;
  std::vector<Access> loads_, stores_;
  std::vector<std::vector<Summand>> pinned_;  ///< for each of those loads, as in Survey
  Tiling tiling_;
  /// A share is a piece of this loop, or else a stretch of each split one, of which the last changes
  /// fastest. The reduced ones are neighbours.
  std::optional<size_t> sharedLoop_;
  std::vector<Split> splits_;
  int64_t parts_ = 1;
  std::vector<std::pair<Value, Stored>> extremes_;
};

}  // namespace gyre::core::code
