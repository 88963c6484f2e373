#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace gyre::core {

/// Finds items that are kept elsewhere, by their hashes. It is one flat array, so unlike a standard table it
/// allocates nothing for an item, and a search seldom misses the cache twice.
class HashIndex {
 public:
  /// The number of an item with this hash that `matches`.
  template <class Matches>
  std::optional<uint32_t> find(size_t hash, const Matches& matches) const {
    if (count_ == 0) return {};
    const Entry* entries = entries_.data();
    for (size_t place = hash & mask_; entries[place].item != kNoItem; place = (place + 1) & mask_) {
      if (entries[place].hash == static_cast<uint32_t>(hash) && matches(entries[place].item))
        return entries[place].item;
    }
    return {};
  }

  void insert(size_t hash, uint32_t item);

 private:
  static constexpr uint32_t kNoItem = UINT32_MAX;
  struct Entry {
    uint32_t hash = 0;
    uint32_t item = kNoItem;
  };

  void place(Entry entry);

  std::vector<Entry> entries_;  ///< a power of two of them, at most half in use
  size_t mask_ = 0;
  size_t count_ = 0;
};

}  // namespace gyre::core
