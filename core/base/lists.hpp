#pragma once

#include <cstddef>
#include <vector>

namespace gyre::core {

/// The elements of `all`, a vector or a span, at `entries`.
template <class List>
std::vector<typename List::value_type> pick(const List& all, const std::vector<size_t>& entries) {
  std::vector<typename List::value_type> picked;
  picked.reserve(entries.size());
  for (const size_t entry : entries) picked.push_back(all[entry]);
  return picked;
}

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// `count` elements of `all` from `first`.
template <class T>
std::vector<T> part(const std::vector<T>& all, size_t first, size_t count) {
  const auto begin = all.begin() + static_cast<std::ptrdiff_t>(first);
  return {begin, begin + static_cast<std::ptrdiff_t>(count)};
}

/// The elements of `all` from `first` on.
template <class T>
std::vector<T> part(const std::vector<T>& all, size_t first) {
  return part(all, first, all.size() - first);
}

}  // namespace gyre::core
