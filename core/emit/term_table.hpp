#pragma once

#include <array>

#include "emit/term.hpp"
#include "graph/id_pages.hpp"

namespace gyre::core {

/// A term for some of a graph's values. The others have the term that names nothing.
class TermTable {
 public:
  Term get(Value value) const {
    const Page* page = pages_.find(value.id / kPageSize);
    return page != nullptr ? (*page)[value.id % kPageSize] : Term{};
  }
  void set(Value value, Term term) { pages_[value.id / kPageSize][value.id % kPageSize] = term; }

 private:
  static constexpr uint32_t kPageSize = 32;
  using Page = std::array<Term, kPageSize>;

  IdPages<Page> pages_;
};

}  // namespace gyre::core
