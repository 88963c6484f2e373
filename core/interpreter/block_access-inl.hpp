// How block operations walk their arguments.

// Highway includes this once for each target.
#if defined(GYRE_KERNELS_BLOCK_ACCESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_KERNELS_BLOCK_ACCESS_INL
#undef GYRE_KERNELS_BLOCK_ACCESS_INL
#else
#define GYRE_KERNELS_BLOCK_ACCESS_INL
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
  HWY_INLINE Reader(const BlockStep& step, std::byte* const* slots, size_t argument)
      : data_(reinterpret_cast<const T*>(slots[step.args[argument].slot])),
        advance_(step.args[argument].advance) {}

  template <class Tag>
  HWY_INLINE hn::Vec<Tag> load(Tag tag, size_t lane) const {
    return hn::LoadU(tag, data_ + lane);
  }
  HWY_INLINE T operator[](size_t lane) const { return data_[lane]; }
  HWY_INLINE void next() { data_ += advance_; }
  HWY_INLINE bool isShared() const { return advance_ == 0; }
  /// Loads from any lane of the block, without `next`.
  template <class Tag>
  HWY_INLINE hn::Vec<Tag> at(Tag tag, size_t lane) const {
    return hn::LoadU(tag, data_ + (isShared() ? 0 : lane));
  }

 private:
  const T* data_;
  size_t advance_;
};

template <class T>
HWY_INLINE T* resultOf(const BlockStep& step, std::byte* const* slots, size_t result = 0) {
  return reinterpret_cast<T*>(slots[step.results[result]]);
}

}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
