#include "emit/carried.hpp"

#include "base/error.hpp"

namespace gyre::core {

Carried::Carried(std::initializer_list<Carried> parts) {
  for (const Carried& part : parts) add(part);
}

void Carried::add(const Carried& more) {
  groups_.insert(groups_.end(), more.groups_.begin(), more.groups_.end());
}

template <class Visit>
void Carried::forEachTerm(const Visit& visit) const {
  for (const auto& group : groups_) {
    if (Terms* const* list = std::get_if<Terms*>(&group)) {
      for (Term& term : **list) visit(term);
    } else if (Term& term = *std::get<Term*>(group)) {
      visit(term);
    }
  }
}

Terms Carried::get() const {
  Terms terms;
  forEachTerm([&](const Term& term) { terms.push_back(term); });
  return terms;
}

void Carried::set(const Terms& terms) const {
  size_t count = 0;
  forEachTerm([&](Term& term) {
    if (count < terms.size()) term = terms[count];
    ++count;
  });
  if (count != terms.size()) failInternally("a loop or a branch changed the number of terms that it carries");
}

}  // namespace gyre::core
