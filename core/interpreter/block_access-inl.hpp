// How block operations read their arguments.

// Highway includes this once for each target.
#if defined(GYRE_INTERPRETER_BLOCK_ACCESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_INTERPRETER_BLOCK_ACCESS_INL
#undef GYRE_INTERPRETER_BLOCK_ACCESS_INL
#else
#define GYRE_INTERPRETER_BLOCK_ACCESS_INL
#endif

#include <hwy/highway.h>

#include "interpreter/block_ops.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Reads an argument one granule after another, which is the fastest way for short operations.
template <class T>
class Reader {
 public:
  HWY_INLINE Reader(const BlockInstruction& instruction, std::byte* const* slots, size_t argument)
      : data_(reinterpret_cast<const T*>(slots[instruction.args[argument].slot])),
        advance_(instruction.args[argument].advance) {}

  template <class Tag>
  HWY_INLINE hn::Vec<Tag> load(Tag tag, size_t element) const {
    return hn::LoadU(tag, data_ + element);
  }
  HWY_INLINE T operator[](size_t element) const { return data_[element]; }
  HWY_INLINE void next() { data_ += advance_; }
  HWY_INLINE bool isShared() const { return advance_ == 0; }
  /// Loads from any element of the block, without `next`.
  template <class Tag>
  HWY_INLINE hn::Vec<Tag> at(Tag tag, size_t element) const {
    return hn::LoadU(tag, data_ + (isShared() ? 0 : element));
  }

 private:
  const T* data_;
  size_t advance_;
};

template <class T>
HWY_INLINE T* resultOf(const BlockInstruction& instruction, std::byte* const* slots, size_t result = 0) {
  return reinterpret_cast<T*>(slots[instruction.results[result]]);
}

}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
