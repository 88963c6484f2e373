#pragma once

#include <vector>

#include "base/hash.hpp"
#include "base/hash_index.hpp"

namespace gyre::core {

/// The pages of a sparse table of nodes' or values' ids, which come in runs. Neighbours share a page, so a
/// pass over a whole graph stays in the cache, while a small region's table costs nothing for the rest of the
/// graph.
template <class Page>
class IdPages {
 public:
  struct Entry {
    uint32_t number;
    Page page{};
  };

  /// Null if it has never been asked for with `[]`.
  const Page* find(uint32_t number) const {
    const auto place = placeOf(number);
    return place ? &entries_[*place].page : nullptr;
  }

  /// It may move the others.
  Page& operator[](uint32_t number) {
    if (const auto place = placeOf(number)) return entries_[*place].page;
    index_.insert(hashOf(number), static_cast<uint32_t>(entries_.size()));
    entries_.push_back({number});
    return entries_.back().page;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  static size_t hashOf(uint32_t number) {
    Hash hash;
    hash.add(number);
    return hash.value();
  }

  std::optional<uint32_t> placeOf(uint32_t number) const {
    return index_.find(hashOf(number), [&](uint32_t place) { return entries_[place].number == number; });
  }

  std::vector<Entry> entries_;
  HashIndex index_;
};

}  // namespace gyre::core
