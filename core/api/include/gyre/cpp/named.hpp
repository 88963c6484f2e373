#pragma once

#include <string_view>

#include "gyre/cpp/tensor.hpp"

namespace gyre {

namespace detail {

template <class Items, class NameOf>
std::string listNames(const Items& items, const NameOf& nameOf) {
  std::string names;
  for (const auto& item : items) names += (names.empty() ? "'" : ", '") + nameOf(item) + "'";
  return names.empty() ? "none" : names;
}

}  // namespace detail

/// Tensors by name, in order: a function's inputs or outputs, or any other tree.
class Named {
 public:
  using Entry = std::pair<std::string, Tensor>;

  Named() = default;
  Named(std::initializer_list<Entry> entries) {  // NOLINT(google-explicit-constructor)
    for (const auto& [name, value] : entries) set(name, value);
  }

  /// Adds an entry, or replaces the one of that name.
  Named& set(const std::string& name, const Tensor& value) {
    const size_t index = indexOf(name);
    if (index == size()) {
      entries_.emplace_back(name, value);
    } else {
      entries_[index].second = value;
    }
    return *this;
  }

  size_t size() const { return entries_.size(); }
  bool contains(std::string_view name) const { return indexOf(name) < size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  Tensor operator[](std::string_view name) const {
    if (const size_t index = indexOf(name); index < size()) return entries_[index].second;
    throw Error(ErrorCode::value, "no tensor is named '" + std::string(name) + "'; the names are " + names());
  }

  /// A lone tensor needs no name.
  operator Tensor() const {  // NOLINT(google-explicit-constructor)
    if (size() == 1) return entries_[0].second;
    throw Error(ErrorCode::type, "one tensor is needed, so choose it by name; the names are " + names());
  }

 private:
  size_t indexOf(std::string_view name) const {
    size_t index = 0;
    while (index < size() && entries_[index].first != name) ++index;
    return index;
  }

  std::string names() const {
    return detail::listNames(entries_, [](const Entry& entry) { return entry.first; });
  }

  std::vector<Entry> entries_;
};

}  // namespace gyre
