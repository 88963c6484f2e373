// Checks, and the kernels that steer a graph. The latter act in one thread, as their conditions require.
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

inline __device__ void beginTrips(const TripArguments& a) {
  if (firstItem() != 0) return;
  Status* status = as<Status>(a.status);
  status->trips = a.trips;
  status->lastTrip = a.lastTrip;
}

inline __device__ void endTrip(const TripArguments& a) {
  if (firstItem() != 0) return;
  Status* status = as<Status>(a.status);
  const Long trips = ++status->trips;
  if (a.counter) *as<int>(a.counter) = int(trips);
  cudaGraphSetConditional(a.handle,
                          trips < status->lastTrip && (!a.go || *a.go != 0) && status->failure == 0);
}

inline __device__ void choose(const ChoiceArguments& a) {
  if (firstItem() != 0) return;
  const Long value = a.flag ? *a.flag != 0 : *as<int>(a.number);
  for (int index = 0; index < a.count; ++index) {
    cudaGraphSetConditional(a.cases[index].condition,
                            value >= a.cases[index].least && value <= a.cases[index].most);
  }
}

inline __device__ void compareKeys(const MemoArguments& a) {
  if (firstItem() != 0) return;
  Memo* memo = as<Memo>(a.memo);
  bool same = memo->passed != 0;
  memo->passed = 1;
  for (int index = 0; index < a.count; ++index) {
    const int key = *as<int>(a.keys[index]);
    same = same && memo->keys[index] == key;
    memo->keys[index] = key;
  }
  cudaGraphSetConditional(a.condition, !same);
}

}  // namespace gyre::core::cuda
