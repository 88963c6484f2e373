#pragma once

#include <initializer_list>
#include <variant>
#include <vector>

#include "emit/term.hpp"

namespace gyre::core {

/// Names the C++ variables whose terms flow through a loop or a branch: `{count, results, tile.ids}`. A node
/// takes them as one flat list, and this class alone cuts that list up. The variables must outlive it. A list
/// keeps its length, and a term that names nothing is left out.
class Carried {
 public:
  Carried() = default;
  // NOLINTBEGIN(google-explicit-constructor): groups are listed as they are
  Carried(Term& term) : groups_{&term} {}
  Carried(Terms& terms) : groups_{&terms} {}
  // NOLINTEND(google-explicit-constructor)
  Carried(std::initializer_list<Carried> parts);

  void add(const Carried& more);
  /// What the variables hold now.
  Terms get() const;
  /// Assigns to them a list like that of `get`.
  void set(const Terms& terms) const;

 private:
  template <class Visit>
  void forEachTerm(const Visit& visit) const;

  std::vector<std::variant<Term*, Terms*>> groups_;
};

}  // namespace gyre::core
