#include "api/boundary.hpp"

#include <optional>

#include "binding/failure.hpp"

namespace gyre::api {
namespace {

static_assert(static_cast<int>(ErrorCode::shape) + 1 == GYRE_ERROR_SHAPE &&
              static_cast<int>(ErrorCode::internal) + 1 == GYRE_ERROR_INTERNAL);
static_assert(static_cast<int>(core::DType::boolean) == GYRE_BOOL &&
              static_cast<int>(core::DType::complex128) == GYRE_COMPLEX128);
static_assert(core::kMaxRank == GYRE_MAX_RANK);

constexpr const char* kOutOfMemory = "out of memory";
constexpr size_t kLongestList = size_t{1} << 26;

thread_local std::string messageText;
thread_local const char* message = "";
thread_local core::Where whereKept;
thread_local std::optional<gyre_where> where;

gyre_status statusOf(ErrorCode code) { return static_cast<gyre_status>(code) + 1; }

gyre_status report(gyre_status status, const char* subject, const char* cause,
                   const core::Where* place = nullptr) noexcept {
  where.reset();
  try {
    messageText = subject != nullptr ? core::text(subject, ": ", cause) : cause;
    message = messageText.c_str();
    if (place == nullptr) return status;
    const auto& [line, trips, lanes, lane] = whereKept = *place;
    where = {line ? line->file.c_str() : "",
             line ? line->line : 0,
             trips.size(),
             trips.data(),
             lanes.size(),
             lanes.data(),
             lane};
  } catch (...) {
    message = kOutOfMemory;
  }
  return status;
}

bool isDType(gyre_dtype dtype) { return dtype >= GYRE_BOOL && dtype <= GYRE_COMPLEX128; }

}  // namespace

gyre_status guarded(const char* name, core::FunctionRef<void()> body) noexcept {
  try {
    body();
    return GYRE_OK;
  } catch (const Misuse& error) {
    return report(statusOf(error.code()), name, error.what());
  } catch (...) {
    const core::Failure failure = core::currentFailure();
    return report(statusOf(failure.code), failure.namesItsSubject ? nullptr : name, failure.message,
                  failure.where);
  }
}

void checkNotNull(const void* pointer, const char* name) {
  if (pointer == nullptr) refuse(ErrorCode::value, name, " is null");
}

void checkList(const void* items, size_t count, const char* name) {
  if (count > kLongestList) {
    refuse(ErrorCode::limit, name, " has ", count, " entries, past the limit of ", kLongestList);
  }
  if (count > 0) checkNotNull(items, name);
}

void checkIndex(size_t index, size_t count, const char* plural) {
  if (index >= count) refuse(ErrorCode::value, "index ", index, " is out of range for ", count, " ", plural);
}

void checkCount(size_t given, size_t expected, const char* plural) {
  if (given != expected) {
    refuse(ErrorCode::value, "the number of ", plural, " is ", expected, ", but the count given is ", given);
  }
}

void checkRank(int32_t rank) {
  if (rank < 0 || rank > GYRE_MAX_RANK) {
    refuse(rank < 0 ? ErrorCode::shape : ErrorCode::limit, "the rank must be from 0 to ", GYRE_MAX_RANK,
           ", but it is ", rank);
  }
}

core::DType toCore(gyre_dtype dtype) {
  if (!isDType(dtype)) refuse(ErrorCode::type, "there is no dtype ", dtype);
  return static_cast<core::DType>(dtype);
}

core::Type toCore(const gyre_type& type) {
  core::Type result{toCore(type.dtype), {}, type.weak != 0 ? core::Weakness::weak : core::Weakness::strong};
  if (result.isWeak() && !isDouble(result.dtype)) {
    refuse(ErrorCode::type, "only float64 and complex128 can be weak, not ", result.dtype);
  }
  checkRank(type.rank);
  for (const int64_t size : std::span(type.shape, static_cast<size_t>(type.rank))) {
    if (size < GYRE_OPEN_SIZE) refuse(ErrorCode::shape, "a size must not be negative, but one is ", size);
    result.shape.push_back(size == GYRE_OPEN_SIZE ? core::Size::open() : core::Size(size));
  }
  return result;
}

gyre_type toPublic(const core::Type& type) {
  gyre_type result{static_cast<gyre_dtype>(type.dtype), type.rank(), {}, type.isWeak() ? 1 : 0};
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    result.shape[axis] = type.shape[axis].isOpen() ? GYRE_OPEN_SIZE : type.shape[axis].value();
  }
  return result;
}

}  // namespace gyre::api

using namespace gyre;

const char* gyre_last_error() { return api::message; }

const gyre_where* gyre_last_error_where() { return api::where ? &*api::where : nullptr; }

const char* gyre_status_name(gyre_status status) {
  if (status == GYRE_OK) return "ok";
  return status > GYRE_OK && status <= GYRE_ERROR_INTERNAL ? nameOf(static_cast<core::ErrorCode>(status - 1))
                                                           : "unknown";
}

const char* gyre_dtype_name(gyre_dtype dtype) {
  return api::isDType(dtype) ? nameOf(static_cast<core::DType>(dtype)) : "unknown";
}

size_t gyre_dtype_size(gyre_dtype dtype) {
  return api::isDType(dtype) ? byteSize(static_cast<core::DType>(dtype)) : 0;
}

const char* gyre_version() { return GYRE_VERSION; }
