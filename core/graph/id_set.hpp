#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "graph/id_pages.hpp"

namespace gyre::core {

/// A set of nodes' or values' ids.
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
    const uint64_t* word = words_.find(id / kBits);
    return word != nullptr && (*word & bitOf(id)) != 0;
  }

  std::vector<uint32_t> sorted() const {
    std::vector<uint32_t> ids;
    for (auto [index, word] : words_.entries()) {
      for (; word != 0; word &= word - 1)
        ids.push_back(index * kBits + static_cast<uint32_t>(std::countr_zero(word)));
    }
    std::sort(ids.begin(), ids.end());
    return ids;
  }

 private:
  static constexpr uint32_t kBits = 64;
  static uint64_t bitOf(uint32_t id) { return uint64_t{1} << (id % kBits); }

  IdPages<uint64_t> words_;
};

}  // namespace gyre::core
