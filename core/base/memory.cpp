#include "base/memory.hpp"

#include <atomic>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <vector>

#include "base/error.hpp"

namespace gyre::core {
namespace {

std::atomic<uint64_t> used{0};
std::atomic<uint64_t> limit{0};
std::mutex releasersMutex;

std::vector<void (*)()>& releasers() {
  static std::vector<void (*)()> list;
  return list;
}

bool passesLimit(uint64_t total) { return limit != 0 && total > limit; }

std::byte* tryAllocate(uint64_t bytes) {
  if (bytes > std::numeric_limits<size_t>::max() - 2 * Buffer::kAlignment) return nullptr;
  void* data = nullptr;
  if (!passesLimit(used += bytes)) {
    const auto rounded = static_cast<size_t>((bytes / Buffer::kAlignment + 1) * Buffer::kAlignment);
    data = std::aligned_alloc(Buffer::kAlignment, rounded);
  }
  if (data == nullptr) used -= bytes;
  return static_cast<std::byte*>(data);
}

}  // namespace

void releaseCaches() {
  std::vector<void (*)()> list;
  {
    const std::lock_guard lock(releasersMutex);
    list = releasers();
  }
  for (auto* release : list) release();
}

Buffer::Buffer(uint64_t bytes) : data_(tryAllocate(bytes)), size_(static_cast<size_t>(bytes)) {
  if (data_ != nullptr) return;
  releaseCaches();
  data_ = tryAllocate(bytes);
  if (data_ != nullptr) return;
  if (passesLimit(used + bytes)) {
    fail(ErrorCode::memory, "out of memory: ", bytes, " more bytes are needed, with ", used.load(),
         " in use and a limit of ", limit.load());
  }
  fail(ErrorCode::memory, "out of memory: the system refused ", bytes, " bytes, with ", used.load(),
       " in use");
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  used -= size_;
  std::free(data_);
}

uint64_t bytesInUse() { return used; }

void setMemoryLimit(uint64_t bytes) { limit = bytes; }

void addMemoryReleaser(void (*release)()) {
  const std::lock_guard lock(releasersMutex);
  releasers().push_back(release);
}

}  // namespace gyre::core
