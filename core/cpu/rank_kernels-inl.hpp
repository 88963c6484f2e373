// The vector loops of rank filters, on a box of keys: signed integers that order as the entries do.
//
// They take windows at every entry up to the last corner, and so also some that wrap around the box's rows,
// which nobody reads. They work in whole granules, and may touch two of those past the end.

// Highway includes this once for each target.
#if defined(GYRE_CPU_RANK_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_CPU_RANK_KERNELS_INL
#undef GYRE_CPU_RANK_KERNELS_INL
#else
#define GYRE_CPU_RANK_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstring>
#include <limits>

#include "cpu/median_network.hpp"
#include "work/images.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
class RankKernels {
 public:
  static constexpr size_t kLanes = hn::MaxLanes(hn::ScalableTag<Key>());
  static constexpr size_t kGranule = 64 / sizeof(Key);
  /// The windows that pass through a network together. The wires of a small one then fit the first cache.
  static constexpr size_t kBlock = 1024 / sizeof(Key);

  /// Turns entries into keys. NaN is the greatest, and a minimum's are reversed, which makes it a maximum.
  /// Says whether there was a NaN.
  static HWY_NOINLINE bool encode(Key* keys, size_t count, const RankFilterWork& work) {
    const Tag d;
    const Keys top = hn::Set(d, kTop), infinity = hn::Set(d, isFloat(work.dtype) ? kInfinity : kTop);
    const Flips flips(work);
    auto found = hn::MaskFalse(d);
    for (size_t index = 0; index < count; index += kLanes) {
      const Keys x = hn::Load(d, keys + index);
      const auto isNaN = hn::Gt(hn::And(x, top), infinity);
      found = hn::Or(found, isNaN);
      hn::Store(hn::IfThenElse(isNaN, top, hn::Xor(flips.bySign(x), flips.always)), d, keys + index);
    }
    return !hn::AllFalse(d, found);
  }

  static HWY_NOINLINE void decode(Key* keys, size_t count, const RankFilterWork& work, bool hasNaN) {
    const Tag d;
    const Flips flips(work);
    const auto mayBeNaN = hn::FirstN(d, hasNaN ? kLanes : 0);
    for (size_t index = 0; index < count; index += kLanes) {
      const Keys x = hn::Load(d, keys + index);
      const auto isNaN = hn::And(mayBeNaN, hn::Eq(x, hn::Set(d, kTop)));
      hn::Store(hn::IfThenElse(isNaN, hn::Set(d, kNaN), flips.bySign(hn::Xor(x, flips.always))), d,
                keys + index);
    }
  }

  /// Replaces each key by the one `shift` further on if that is greater, and its place with it, if any.
  static HWY_NOINLINE void keepGreater(Key* keys, Key* places, size_t count, size_t shift) {
    const Tag d;
    if (places == nullptr) return apply<false, true>(keys, keys + shift, nullptr, keys, count);
    for (size_t index = 0; index < count; index += kLanes) {
      const Keys own = hn::Load(d, keys + index), other = hn::LoadU(d, keys + index + shift);
      const auto isBeaten = hn::Lt(own, other);
      hn::Store(hn::IfThenElse(isBeaten, other, own), d, keys + index);
      hn::Store(hn::IfThenElse(isBeaten, hn::LoadU(d, places + index + shift), hn::Load(d, places + index)),
                d, places + index);
    }
  }

  /// Where `greatest` is NaN, a result becomes its entry of `answers`.
  static HWY_NOINLINE void letNaNsWin(const Key* greatest, const Key* answers, size_t count, Key* results) {
    const Tag d;
    for (size_t index = 0; index < count; index += kLanes) {
      const auto isNaN = hn::Eq(hn::Load(d, greatest + index), hn::Set(d, kTop));
      hn::Store(hn::IfThenElse(isNaN, hn::Load(d, answers + index), hn::Load(d, results + index)), d,
                results + index);
    }
  }

  static HWY_NOINLINE void selectMedians(const MedianNetwork& network, const Key* keys, size_t count,
                                         Key* wires, Key* medians) {
    for (size_t first = 0; first < count; first += kBlock) {
      const size_t windows = HWY_MIN(kBlock, count - first);
      for (const MedianNetwork::Exchange& exchange : network.exchanges) {
        const Key* a = (exchange.a.isInput ? keys + first : wires) + exchange.a.offset;
        const Key* b = (exchange.b.isInput ? keys + first : wires) + exchange.b.offset;
        const size_t length = windows + exchange.extra;
        if (exchange.low == MedianNetwork::kUnused) {
          apply<false, true>(a, b, nullptr, wires + exchange.high, length);
        } else if (exchange.high == MedianNetwork::kUnused) {
          apply<true, false>(a, b, wires + exchange.low, nullptr, length);
        } else {
          apply<true, true>(a, b, wires + exchange.low, wires + exchange.high, length);
        }
      }
      std::memcpy(medians + first, wires + network.result, windows * sizeof(Key));
    }
  }

  /// Replaces each median by the place of the entry that a stable sort of its window puts in the middle.
  static HWY_NOINLINE void locateMedians(const std::vector<uint32_t>& window, const Key* keys,
                                         const Key* places, size_t count, Key* medians) {
    const Tag d;
    for (size_t index = 0; index < count; index += kLanes) {
      const Keys median = hn::Load(d, medians + index);
      // How many equal entries are still to pass. A true mask is -1.
      Keys ahead = hn::Set(d, static_cast<Key>(window.size() / 2)), place = hn::Zero(d);
      for (const uint32_t offset : window)
        ahead = hn::Add(ahead, hn::VecFromMask(d, hn::Lt(hn::LoadU(d, keys + index + offset), median)));
      for (const uint32_t offset : window) {
        const auto isEqual = hn::Eq(hn::LoadU(d, keys + index + offset), median);
        place = hn::IfThenElse(hn::Eq(ahead, hn::Zero(d)), hn::LoadU(d, places + index + offset), place);
        ahead = hn::Add(ahead, hn::VecFromMask(d, isEqual));
      }
      hn::Store(place, d, medians + index);
    }
  }

 private:
  using Tag = hn::ScalableTag<Key>;
  using Keys = hn::Vec<Tag>;
  using Float = std::numeric_limits<hwy::MakeFloat<Key>>;

  static constexpr Key kTop = std::numeric_limits<Key>::max();
  static constexpr Key kInfinity = std::bit_cast<Key>(Float::infinity());
  static constexpr Key kNaN = std::bit_cast<Key>(Float::quiet_NaN());

  /// The bits by which a key differs from its entry.
  struct Flips {
    HWY_INLINE explicit Flips(const RankFilterWork& work)
        : ifNegative(hn::Set(Tag(), isFloat(work.dtype) ? kTop : 0)),
          always(hn::Set(Tag(), (work.dtype == DType::uint32 ? ~kTop : 0) ^
                                    (work.rank == WindowRank::minimum ? Key{-1} : 0))) {}

    HWY_INLINE Keys bySign(Keys x) const { return hn::Xor(x, hn::And(hn::BroadcastSignBit(x), ifNegative)); }

    Keys ifNegative, always;
  };

  template <bool kGivesLow, bool kGivesHigh>
  static HWY_INLINE void apply(const Key* a, const Key* b, Key* low, Key* high, size_t count) {
    const Tag d;
    for (size_t first = 0; first < count; first += kGranule) {
      for (size_t lane = 0; lane < kGranule; lane += kLanes) {
        const Keys x = hn::LoadU(d, a + first + lane), y = hn::LoadU(d, b + first + lane);
        // Few targets have extremes of 64-bit integers, and one comparison serves both.
        constexpr bool kIsWide = sizeof(Key) == 8;
        const auto isLess = hn::Lt(x, y);
        if constexpr (kGivesLow)
          hn::Store(kIsWide ? hn::IfThenElse(isLess, x, y) : hn::Min(x, y), d, low + first + lane);
        if constexpr (kGivesHigh)
          hn::Store(kIsWide ? hn::IfThenElse(isLess, y, x) : hn::Max(x, y), d, high + first + lane);
      }
    }
  }
};

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
