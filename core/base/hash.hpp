#pragma once

#include <cstddef>
#include <cstdint>

namespace gyre::core {

/// Mixes words into a key for a hash table.
class Hash {
 public:
  void add(uint64_t word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15;
    state_ ^= state_ >> 32;
  }
  size_t value() const { return static_cast<size_t>(state_); }

 private:
  uint64_t state_ = 1;
};

}  // namespace gyre::core
