#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/error.hpp"

namespace gyre::core {

static_assert(std::endian::native == std::endian::little, "files hold tensors as they lie in memory");

using Bytes = std::span<const std::byte>;

inline constexpr uint64_t kMaxFileBytes = uint64_t{1} << 31;

/// A `limit` error that begins with `subject`.
inline void checkFileSize(std::string_view subject, uint64_t bytes) {
  if (bytes > kMaxFileBytes) fail(ErrorCode::limit, subject, " is larger than the limit of 2 GiB for a file");
}

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes asBytes(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace gyre::core
