// The edge of the C interface: exceptions become statuses, and nothing that comes in is trusted.
#pragma once

#include <span>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "base/type.hpp"
#include "gyre/gyre.h"

namespace gyre::api {

using core::ErrorCode;

/// Runs the body of the C function `name`.
gyre_status guarded(const char* name, core::FunctionRef<void()> body) noexcept;

/// A fault in how a C function was called. `guarded` begins the message with the function's name.
class Misuse : public core::Error {
 public:
  using Error::Error;
};

template <class... Pieces>
[[noreturn]] void refuse(ErrorCode code, const Pieces&... pieces) {
  throw Misuse(code, core::text(pieces...));
}

void checkNotNull(const void* pointer, const char* name);

template <class T>
T& need(T* pointer, const char* name) {
  checkNotNull(pointer, name);
  return *pointer;
}

inline std::string_view needText(const char* text, const char* name) { return &need(text, name); }

/// Refuses a null list that is not empty, and a count such as a negative one that has wrapped round.
void checkList(const void* items, size_t count, const char* name);

template <class T>
std::span<T> needList(T* items, size_t count, const char* name) {
  checkList(items, count, name);
  return {items, count};
}

void checkIndex(size_t index, size_t count, const char* plural);
/// That the caller's list has as many places as there are things to put there.
void checkCount(size_t given, size_t expected, const char* plural);
void checkRank(int32_t rank);

core::DType toCore(gyre_dtype dtype);
core::Type toCore(const gyre_type& type);
gyre_type toPublic(const core::Type& type);

}  // namespace gyre::api
