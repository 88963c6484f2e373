#include "stand_in/machine.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>

namespace gyre::core::cuda::stand_in {
namespace {

constexpr size_t kRegionBytes = size_t{4} << 30;
constexpr size_t kGap = 256;
/// Huge as a float and as an index, and not a valid bool.
constexpr int kPoison = 0x7F;

size_t footprint(size_t bytes) { return (bytes + 2 * kGap - 1) / kGap * kGap; }

}  // namespace

const Api& api() {
  static const Api table{driver, graphs, nvrtc, cufft, cublas, cusolver};
  return table;
}

Machine& Machine::get() {
  static Machine* const one = new Machine;
  return *one;
}

Machine::Machine()
    : region_(static_cast<char*>(
          mmap(nullptr, kRegionBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {}

bool Machine::require(bool holds, const std::string& rule) {
  if (!holds) ADD_FAILURE() << "the CUDA stand-in refuses: " << rule;
  return holds;
}

bool Machine::enter() {
  return require(contextDepth > 0, "no context is current") && counts.calls++ != failingCall && !isLost();
}

bool Machine::enterOutsideCapture(const char* call) {
  if (!capture) return enter();
  captureIsBroken = true;
  return require(false, std::string(call) + " during a capture");
}

char* Machine::allocate(size_t bytes) {
  size_t used = bytes;
  for (const auto& [address, size] : allocations_) used += size;
  if (bytes > memoryBytes || used > memoryBytes) return nullptr;
  char* place = region_ + kGap;
  for (const auto& [address, size] : allocations_) {
    if (place + footprint(bytes) <= address) break;
    place = const_cast<char*>(address) + footprint(size);
  }
  allocations_[place] = bytes;
  reach_ = std::max(reach_, static_cast<size_t>(place - region_) + bytes);
  mprotect(region_, reach_, PROT_READ | PROT_WRITE);
  std::memset(place, kPoison, std::min<size_t>(bytes, 256 << 10));
  mprotect(region_, reach_, PROT_NONE);
  return place;
}

void Machine::release(char* address) {
  require(isIdle(), "memory is freed while work is queued");
  require(allocations_.erase(address) == 1, "what is freed is not an allocation");
  const std::string_view last = allocationAt(region_ + kRegionBytes);
  reach_ = last.empty() ? 0 : static_cast<size_t>(last.data() - region_) + last.size();
}

bool Machine::isDeviceAddress(const void* address) const {
  return address >= region_ && address < region_ + kRegionBytes;
}

std::string_view Machine::allocationAt(const char* address) const {
  auto found = allocations_.upper_bound(address);
  if (found == allocations_.begin()) return {};
  --found;
  return {found->first, found->second};
}

bool Machine::requireDevice(const void* address, size_t bytes, size_t alignment,
                            const std::string& what) const {
  const auto* first = static_cast<const char*>(address);
  const std::string_view allocation = allocationAt(first);
  return require(first + bytes <= allocation.data() + allocation.size(),
                 what + " is not within device memory") &&
         require(reinterpret_cast<uintptr_t>(address) % alignment == 0, what + " is misaligned");
}

bool Machine::submit(CUstream onto, Operation operation) {
  if (!require(onto == stream(), "work is put on another stream than the back end's")) return false;
  if (capture) {
    capture(std::move(operation));
  } else {
    queue_.push_back(std::move(operation));
  }
  return true;
}

void Machine::drain() {
  if (queue_.empty()) return;
  mprotect(region_, reach_, PROT_READ | PROT_WRITE);
  for (const Operation& operation : std::exchange(queue_, {})) operation();
  mprotect(region_, reach_, PROT_NONE);
}

}  // namespace gyre::core::cuda::stand_in
