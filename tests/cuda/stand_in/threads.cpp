// A grid's threads, one after another. Each has a stack of its own, so that it can wait at a barrier.
#undef _FORTIFY_SOURCE  // it forbids jumps between stacks
#include <setjmp.h>
#include <ucontext.h>

#include <array>
#include <cstring>
#include <memory_resource>
#include <unordered_map>

#include "cuda/device/arguments.cuh"
#include "stand_in/host_compiler.hpp"
#include "stand_in/machine.hpp"

gyre::core::cuda::stand_in::Place standInPlace;

namespace gyre::core::cuda::stand_in {
namespace {

/// Kernels are not optimised, so each statement of a long routine has a place here.
constexpr size_t kStackBytes = 1 << 20;
/// Races are looked for among this many locations of each launch.
constexpr size_t kMostWatched = 1 << 14;

/// A thread, between two of its block's barriers.
struct Moment {
  int64_t block = -1, thread = 0, phase = 0;

  bool racesWith(const Moment& earlier, bool sharedMemory) const {
    if (earlier.block < 0) return false;
    if (earlier.block != block) return !sharedMemory;
    return earlier.phase == phase && earlier.thread != thread;
  }
};

struct History {
  Moment write, firstRead, lastRead;
};

std::array<std::array<char, kStackBytes>, kBlockThreads> stacks;
/// Switching by `swapcontext` would make a system call each time, so that only gets a stack going.
jmp_buf scheduler, starts[kBlockThreads], barriers[kBlockThreads];

[[gnu::noinline]] void switchTo(jmp_buf target, jmp_buf here) {
  if (_setjmp(here) == 0) _longjmp(target, 1);
}

class Grid {
 public:
  Grid(const HostKernel& kernel, const std::string& parameter) : kernel_(kernel), parameter_(parameter) {}

  void run(unsigned blocks, unsigned grids) {
    standInPlace.grid = {blocks, grids};
    for (block_ = int64_t{blocks} * grids; block_-- > 0 && breach_ == nullptr;) runBlock();
    Machine::require(breach_ == nullptr, breach_ == nullptr ? "" : breach_);
  }

  void barrier() {
    if (!hasBarriers_) abandon("only some threads of a block reach a barrier");
    ++waiting_;
    switchTo(scheduler, barriers[fiber_]);
  }

  void checkBounds(const void* address, size_t bytes) {
    const auto* first = static_cast<const char*>(address);
    const auto fits = [&] {
      return first >= latest_.data() && first + bytes <= latest_.data() + latest_.size();
    };
    if (!fits()) latest_ = machine().allocationAt(first);
    if (!fits()) abandon("a kernel reaches outside device memory");
  }

  void abandon(const char* breach) {
    breach_ = breach;
    _longjmp(scheduler, 1);
  }

  void access(const void* address, size_t bytes, bool writes) {
    const auto within = [&](const void* begin, size_t size) {
      return address >= begin && address < static_cast<const char*>(begin) + size;
    };
    if (within(&stacks, sizeof stacks) || within(&standInPlace, sizeof standInPlace) ||
        within(parameter_.data(), parameter_.size()))
      return;
    const bool shared = address >= kernel_.imageBegin && address < kernel_.imageEnd;
    if (!shared) checkBounds(address, bytes);
    if (histories_.size() >= kMostWatched) return;
    const Moment now{block_, standInPlace.thread.x, phase_};
    History& history = histories_[address];
    if (now.racesWith(history.write, shared) ||
        (writes && (now.racesWith(history.firstRead, shared) || now.racesWith(history.lastRead, shared)))) {
      abandon("two threads of a kernel race");
    }
    if (writes) history = {now};
    if (!writes) history.lastRead = now;
    if (!writes && history.firstRead.block < 0) history.firstRead = now;
  }

  static inline Grid* current = nullptr;

 private:
  static void runThreads() {
    if (_setjmp(starts[current->fiber_]) != 0) {
      do {
        current->kernel_.run(current->parameter_.data());
      } while (!current->hasBarriers_ && standInPlace.thread.x-- > 0);
    }
    _longjmp(scheduler, 1);
  }

  [[gnu::noinline]] void startStack() {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = stacks[fiber_].data(), .ss_size = kStackBytes};
    context.uc_link = nullptr;
    makecontext(&context, runThreads, 0);
    if (_setjmp(scheduler) == 0) setcontext(&context);
  }

  void resume(unsigned thread, bool fresh) {
    static std::array<bool, kBlockThreads> started;
    fiber_ = standInPlace.thread.x = thread;
    if (!std::exchange(started[thread], true)) startStack();
    switchTo(fresh ? starts[thread] : barriers[thread], scheduler);
  }

  /// If the first thread meets no barrier, the others share one stack.
  void runBlock() {
    standInPlace.block = {static_cast<unsigned>(block_ % standInPlace.grid.x),
                          static_cast<unsigned>(block_ / standInPlace.grid.x)};
    hasBarriers_ = true;
    waiting_ = 0;
    resume(kBlockThreads - 1, true);
    hasBarriers_ = waiting_ != 0;
    for (unsigned thread = kBlockThreads - 1; thread-- > 0 && breach_ == nullptr;) {
      resume(thread, true);
      if (!hasBarriers_) return;
    }
    while (waiting_ != 0 && breach_ == nullptr) {
      if (std::exchange(waiting_, 0) != kBlockThreads)
        breach_ = "only some threads of a block reach a barrier";
      ++phase_;
      for (unsigned thread = kBlockThreads; thread-- > 0 && breach_ == nullptr;) resume(thread, false);
    }
  }

  const HostKernel& kernel_;
  const std::string& parameter_;
  unsigned fiber_ = 0, waiting_ = 0;
  int64_t block_ = 0, phase_ = 0;
  bool hasBarriers_ = false;
  const char* breach_ = nullptr;
  std::string_view latest_;  ///< the allocation of the last access
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const void*, History> histories_{&arena_};
};

}  // namespace

void runGrid(const HostKernel& kernel, unsigned blocks, unsigned grids, const std::string& parameter) {
  Grid grid(kernel, parameter);
  Grid::current = &grid;
  grid.run(blocks, grids);
}

}  // namespace gyre::core::cuda::stand_in

using gyre::core::cuda::stand_in::Grid;

#define GYRE_ACCESS_HOOKS(bytes)                                                                     \
  void __tsan_read##bytes(void* address) { Grid::current->access(address, bytes, false); }           \
  void __tsan_write##bytes(void* address) { Grid::current->access(address, bytes, true); }           \
  void __tsan_unaligned_read##bytes(void* address) { Grid::current->access(address, bytes, false); } \
  void __tsan_unaligned_write##bytes(void* address) { Grid::current->access(address, bytes, true); }

#pragma GCC visibility push(default)
extern "C" {
GYRE_ACCESS_HOOKS(1)
GYRE_ACCESS_HOOKS(2)
GYRE_ACCESS_HOOKS(4)
GYRE_ACCESS_HOOKS(8)
GYRE_ACCESS_HOOKS(16)
void __tsan_read_range(void* address, size_t bytes) { Grid::current->access(address, bytes, false); }
void __tsan_write_range(void* address, size_t bytes) { Grid::current->access(address, bytes, true); }
// Clang's instrumentation also replaces these.
void* __tsan_memcpy(void* to, void* from, size_t bytes) {
  __tsan_read_range(from, bytes);
  __tsan_write_range(to, bytes);
  return std::memcpy(to, from, bytes);
}
void* __tsan_memset(void* to, int value, size_t bytes) {
  __tsan_write_range(to, bytes);
  return std::memset(to, value, bytes);
}
void __ubsan_handle_type_mismatch_v1(void* /*place*/, void* /*address*/) {
  Grid::current->abandon("a kernel's access is misaligned");
}
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}

void standInBarrier() { Grid::current->barrier(); }
unsigned long long standInNanoseconds() {
  auto& machine = gyre::core::cuda::stand_in::machine();
  return static_cast<unsigned long long>(machine.clock += machine.tick);
}
void standInAtomic(const void* address, unsigned long bytes) { Grid::current->checkBounds(address, bytes); }
void cudaGraphSetConditional(unsigned long long handle, unsigned value) {
  gyre::core::cuda::stand_in::setCondition(handle, value);
}
}
#pragma GCC visibility pop
