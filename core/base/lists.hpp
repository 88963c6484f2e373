#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gyre::core {

/// The elements of `all` at `entries`.
template <class T>
std::vector<T> pick(const std::vector<T>& all, const std::vector<size_t>& entries) {
  std::vector<T> picked;
  picked.reserve(entries.size());
  for (const size_t entry : entries) picked.push_back(all[entry]);
  return picked;
}

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// `count` elements of `all` from `first`, or all from there on.
template <class T>
std::vector<T> part(const std::vector<T>& all, size_t first, size_t count = SIZE_MAX) {
  const auto begin = all.begin() + static_cast<std::ptrdiff_t>(first);
  return {begin, count == SIZE_MAX ? all.end() : begin + static_cast<std::ptrdiff_t>(count)};
}

}  // namespace gyre::core
