#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gyre::core {

/// Names one tensor of a Graph. The default names none.
struct Value {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t id = kNone;

  explicit operator bool() const { return id != kNone; }
  bool operator==(const Value&) const = default;
};

using Values = std::vector<Value>;

}  // namespace gyre::core

template <>
struct std::hash<gyre::core::Value> {
  size_t operator()(gyre::core::Value value) const noexcept { return value.id; }
};
