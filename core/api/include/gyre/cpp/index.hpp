// The index of `get`, `set` and their kin.
#pragma once

#include <cstddef>

#include "gyre/cpp/tensor.hpp"

namespace gyre {

/// In an index, a new axis of size 1.
inline constexpr std::nullptr_t newAxis = nullptr;

// NOLINTBEGIN(google-explicit-constructor): indices are written as plain values

/// Python's notation, as in `"1:-1, ::2"`, or an item for each axis, as in `{rows, "1:-1", newAxis}`.
struct Index {
  struct Item {
    Item(const char* slice) : text(slice) {}
    Item(std::string slice) : text(std::move(slice)) {}
    template <std::same_as<std::nullptr_t> Null>
    Item(Null /*newAxis*/) : text("None") {}
    /// A template, so that a literal 0 is a number and not a null pointer.
    template <std::convertible_to<Tensor> T>
    Item(const T& indices) : text("?"), array(indices) {}

    std::string text;
    Tensor array;
  };

  Index(const char* notation) : Index(std::string(notation)) {}
  Index(std::string notation) : text(notation.empty() ? "..." : std::move(notation)) {}
  template <std::convertible_to<Tensor> T>
  Index(const T& indices) : text("?"), arrays{Tensor(indices)} {}
  Index(std::initializer_list<Item> items) : Index(std::vector<Item>(items)) {}
  Index(const std::vector<Item>& items) : text(items.empty() ? "..." : "") {
    for (const Item& item : items) {
      text += (&item == items.data() ? "" : ", ") + item.text;
      if (item.array.hasValue()) arrays.push_back(item.array);
    }
  }

  /// Each `?` in it stands for the next of `arrays`.
  std::string text;
  std::vector<Tensor> arrays;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace gyre
