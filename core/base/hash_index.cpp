#include "base/hash_index.hpp"

#include <algorithm>
#include <utility>

namespace gyre::core {

void HashIndex::insert(size_t hash, uint32_t item) {
  constexpr size_t kFewestEntries = 16;
  if (2 * ++count_ > entries_.size()) {
    const size_t size = std::max(kFewestEntries, 2 * entries_.size());
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(size));
    mask_ = size - 1;
    for (const Entry entry : old) {
      if (entry.item != kNoItem) place(entry);
    }
  }
  place({static_cast<uint32_t>(hash), item});
}

void HashIndex::place(Entry entry) {
  size_t index = entry.hash & mask_;
  while (entries_[index].item != kNoItem) index = (index + 1) & mask_;
  entries_[index] = entry;
}

}  // namespace gyre::core
