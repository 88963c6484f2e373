// Checks, and what steers a loop, in a graph or in a block. One thread does that, as a graph's conditions
// require.
#pragma once

// NVRTC does not declare it, and the driver resolves it when a module is loaded.
extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned int value);

namespace gyre::core::cuda {

inline __device__ void check(const CheckArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    if (a.flags[item] == 0) return report(a.reporter, item, 0);
  }
}

/// Follows `check`, while the entry that its message shows is still there.
inline __device__ void keepShown(const CheckArguments& a) {
  Status* status = as<Status>(a.reporter.status);
  if (firstItem() != 0 || status->failure != a.reporter.launch) return;
  const Long entry = ~unsigned(status->firstFailed >> 32);
  char* kept = reinterpret_cast<char*>(status->shown);
  for (Long byte = 0; byte < a.shownBytes; ++byte) kept[byte] = a.shown[entry * a.shownBytes + byte];
}

inline __device__ void checkOne(const CheckArguments& a) {
  check(a);
  keepShown(a);
}

enum LoopTurn { kLoopEnds, kLoopGoesOn, kLoopPauses };

inline __device__ LoopTurn beginTrip(const LoopArguments& a) {
  Status& status = *as<Status>(a.status);
  if (status.failure != 0) return kLoopEnds;
  const TapeStore& store = status.store;
  if (a.tapeEntries == 0 || (store.usedEntries + a.tapeEntries <= store.tableSize / 2 &&
                             store.usedBytes + a.tapeBytes <= store.heapBytes))
    return kLoopGoesOn;
  status.timing.pausedAt = a.position;
  return kLoopPauses;
}

inline __device__ LoopTurn enterLoop(const LoopArguments& a) {
  Timing& timing = as<Status>(a.status)->timing;
  if (timing.resumesAt == a.position) {
    timing.resumesAt = 0;
    return beginTrip(a);
  }
  const LoopRecord record = *as<LoopRecord>(a.record) = {a.first, *as<int>(a.limit)};
  if (a.counter) *as<int>(a.counter) = int(a.first);
  return record.trips < record.limit ? beginTrip(a) : kLoopEnds;
}

inline __device__ LoopTurn endTrip(const LoopArguments& a) {
  Timing& timing = as<Status>(a.status)->timing;
  // The trip is not over if a part of it has paused.
  if (timing.pausedAt != 0) return kLoopPauses;
  LoopRecord& record = *as<LoopRecord>(a.record);
  const Long trips = record.trips += a.stride;
  if (a.counter) *as<int>(a.counter) = int(trips);
  if ((a.isBounded && trips >= record.limit) || (a.go && *a.go == 0)) return kLoopEnds;
  const LoopTurn turn = beginTrip(a);
  if (turn != kLoopGoesOn || !a.pauses || !isOutOfTime(timing)) return turn;
  timing.pausedAt = a.position;
  return kLoopPauses;
}

inline __device__ void steerIntoLoop(const LoopArguments& a) {
  if (firstItem() == 0) cudaGraphSetConditional(a.condition, enterLoop(a) == kLoopGoesOn);
}

inline __device__ void steerAfterTrip(const LoopArguments& a) {
  if (firstItem() == 0) cudaGraphSetConditional(a.condition, endTrip(a) == kLoopGoesOn);
}

inline __device__ void steerPastPause(const LoopArguments& a) {
  if (firstItem() == 0) cudaGraphSetConditional(a.condition, as<Status>(a.status)->timing.pausedAt == 0);
}

inline __device__ void choose(const ChoiceArguments& a) {
  if (firstItem() != 0) return;
  const Long value = a.flag ? *a.flag != 0 : *as<int>(a.number);
  for (int index = 0; index < a.count; ++index) {
    cudaGraphSetConditional(a.cases[index].condition,
                            value >= a.cases[index].least && value <= a.cases[index].most);
  }
}

inline __device__ bool keysDiffer(const MemoArguments& a) {
  Memo* memo = as<Memo>(a.memo);
  bool same = memo->passed != 0;
  memo->passed = 1;
  for (int index = 0; index < a.count; ++index) {
    const int key = *as<int>(a.keys[index]);
    same = same && memo->keys[index] == key;
    memo->keys[index] = key;
  }
  return !same;
}

inline __device__ void steerByKeys(const MemoArguments& a) {
  if (firstItem() == 0) cudaGraphSetConditional(a.condition, keysDiffer(a));
}

/// One block's part in a loop that is one kernel. Every thread makes the same calls. A position of 0 leaves.
class BlockRun {
 public:
  __device__ explicit BlockRun(const BlockArguments& a)
      : a_(a), table_(a.tables + blockIdx.y * a.tableBytes), own_(statusOf(blockIdx.y)) {}

  __device__ bool leads() const { return threadIdx.x == 0; }
  template <class T>
  __device__ const T& entry(Long offset) const {
    return *as<T>(table_ + offset);
  }

  __device__ int start() { return fromLeader(leads() ? int(firstPosition()) : 0); }
  __device__ bool hasPaused() const { return fromLeader(leads() && own_.timing.pausedAt != 0); }
  __device__ int after(LoopTurn turn, int nextTrip, int pastLoop) const {
    return fromLeader(turn == kLoopGoesOn ? nextTrip : turn == kLoopEnds ? pastLoop : 0);
  }

  /// The last of many blocks tells the run of the first trip that failed.
  __device__ void finish() const {
    if (!leads() || !a_.ownStatuses) return;
    Status& all = *as<Status>(a_.status);
    const LoopRecord record = *as<LoopRecord>(Pointer(&own_) + a_.recordOffset);
    if (blockIdx.y == 0) *as<LoopRecord>(a_.status + a_.recordOffset) = record;
    if (own_.timing.pausedAt != 0) atomicMax(&all.timing.pausedAt, a_.first);
    atomicMax(&all.timing.latest, nanoseconds());
    if (own_.failure != 0) atomicMax(&all.timing.firstFailedTrip, ~Word(record.trips));
    __threadfence();
    if (atomicAdd(&all.timing.finishedBlocks, Word(1)) + 1 < gridDim.y) return;
    __threadfence();
    atomicExch(&all.timing.finishedBlocks, Word(0));
    if (freshly(all.timing.resumesAt) == a_.first) atomicExch(&all.timing.resumesAt, Word(0));
    const Word failed = freshly(all.timing.firstFailedTrip);
    if (failed == 0 || freshly(all.failure) != 0) return;
    Status& failing = statusOf(~failed % gridDim.y);
    atomicExch(&all.failure, freshly(failing.failure));
    all.firstFailed = freshly(failing.firstFailed);
    for (int word = 0; word < 2; ++word) all.shown[word] = freshly(failing.shown[word]);
  }

 private:
  __device__ Status& statusOf(Word block) const {
    return *as<Status>(a_.ownStatuses ? a_.ownStatuses + block * a_.ownBytes : a_.status);
  }

  __device__ Word firstPosition() {
    Status& all = *as<Status>(a_.status);
    const Word resumesAt = all.timing.resumesAt;
    const bool resumes = resumesAt >= a_.first && resumesAt <= a_.last;
    if (!a_.ownStatuses) return resumes ? resumesAt : a_.first;
    const Word pausedAt = resumes ? own_.timing.pausedAt : 0;
    own_ = {};
    own_.timing.slice = all.timing.slice;
    // Blocks that must wait for room on the GPU share the slice with those before them.
    own_.timing.started = startOf(all.timing, nanoseconds());
    own_.timing.resumesAt = pausedAt;
    return all.failure != 0 ? 0 : resumes ? pausedAt : a_.first;
  }

  const BlockArguments& a_;
  Pointer table_;
  Status& own_;
};

}  // namespace gyre::core::cuda
