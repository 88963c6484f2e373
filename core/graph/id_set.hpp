#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gyre::core {

/// A set of nodes' or values' ids, which come in runs. Neighbours share a word, so a whole graph's set stays
/// in the cache, while a small region's set costs nothing for the rest of the graph.
class IdSet {
 public:
  /// Whether it is new.
  bool insert(uint32_t id) {
    uint64_t& word = words_[id / kBits];
    const bool isNew = (word & bitOf(id)) == 0;
    word |= bitOf(id);
    return isNew;
  }

  bool contains(uint32_t id) const {
    const auto found = words_.find(id / kBits);
    return found != words_.end() && (found->second & bitOf(id)) != 0;
  }

  std::vector<uint32_t> sorted() const {
    std::vector<uint32_t> ids;
    for (auto [index, word] : words_) {
      for (; word != 0; word &= word - 1)
        ids.push_back(index * kBits + static_cast<uint32_t>(std::countr_zero(word)));
    }
    std::sort(ids.begin(), ids.end());
    return ids;
  }

 private:
  static constexpr uint32_t kBits = 64;
  static uint64_t bitOf(uint32_t id) { return uint64_t{1} << (id % kBits); }

  std::unordered_map<uint32_t, uint64_t> words_;
};

}  // namespace gyre::core
