// Blocks of complex numbers in vectors: arithmetic, memory and transposition. Compiled once per Highway
// target.
#if defined(GYRE_FFT_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_BLOCK_INL
#undef GYRE_FFT_BLOCK_INL
#else
#define GYRE_FFT_BLOCK_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// At most 256 bits, which makes a block one cache line and keeps lengths with few factors of two efficient.
template <class T>
using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr size_t kLanes = hn::MaxLanes(Tag<T>());
template <class T>
inline constexpr size_t kBlockSize = 2 * kLanes<T>;
template <class T>
inline constexpr bool kWide = kLanes<T> * sizeof(T) == 32;

/// Shuffles that stay within 128-bit halves are the cheap ones. They leave the middle quarters exchanged.
template <class T>
constexpr size_t numberInLane(size_t lane) {
  if constexpr (kWide<T>) {
    constexpr size_t kQuarter = kLanes<T> / 4;
    if (lane / kQuarter == 1) return lane + kQuarter;
    if (lane / kQuarter == 2) return lane - kQuarter;
  }
  return lane;
}

template <class T>
struct Block {
  Vector<T> re;
  Vector<T> im;
};

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Block<T> operator+(const Block<T>& a, const Block<T>& b) {
  return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
}

template <class T>
HWY_INLINE Block<T> operator-(const Block<T>& a, const Block<T>& b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}

template <class T>
HWY_INLINE Block<T> operator*(const Block<T>& a, const Block<T>& b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
}

/// a * b, or a * conj(b) in an inverse transform.
template <bool kInverse, class T>
HWY_INLINE Block<T> twiddled(const Block<T>& a, const Block<T>& b) {
  if constexpr (kInverse) {
    return {hn::MulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::NegMulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
  } else {
    return a * b;
  }
}

template <class T>
HWY_INLINE Block<T> scaled(const Block<T>& a, Vector<T> factor) {
  return {hn::Mul(a.re, factor), hn::Mul(a.im, factor)};
}

/// sum + a * factor
template <class T>
HWY_INLINE Block<T> plusScaled(const Block<T>& sum, const Block<T>& a, Vector<T> factor) {
  return {hn::MulAdd(a.re, factor, sum.re), hn::MulAdd(a.im, factor, sum.im)};
}

/// sum - a * factor
template <class T>
HWY_INLINE Block<T> minusScaled(const Block<T>& sum, const Block<T>& a, Vector<T> factor) {
  return {hn::NegMulAdd(a.re, factor, sum.re), hn::NegMulAdd(a.im, factor, sum.im)};
}

/// a + i * b
template <class T>
HWY_INLINE Block<T> plusI(const Block<T>& a, const Block<T>& b) {
  return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
}

/// a - i * b
template <class T>
HWY_INLINE Block<T> minusI(const Block<T>& a, const Block<T>& b) {
  return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
}

template <class T>
HWY_INLINE Block<T> loadBlock(const T* from) {
  return {hn::Load(Tag<T>(), from), hn::Load(Tag<T>(), from + kLanes<T>)};
}

template <class T>
HWY_INLINE void storeBlock(const Block<T>& block, T* to) {
  hn::Store(block.re, Tag<T>(), to);
  hn::Store(block.im, Tag<T>(), to + kLanes<T>);
}

/// One complex number, in every lane.
template <class T>
HWY_INLINE Block<T> loadRepeated(const T* from) {
  return {splat(from[0]), splat(from[1])};
}

template <class T>
HWY_INLINE Block<T> loadInterleaved(const T* from) {
  const Tag<T> tag;
  const Vector<T> low = hn::LoadU(tag, from);
  const Vector<T> high = hn::LoadU(tag, from + kLanes<T>);
  if constexpr (sizeof(T) == 8) {
    return {hn::InterleaveLower(tag, low, high), hn::InterleaveUpper(tag, low, high)};
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // Highway has no name for ConcatEven within 128-bit halves.
    return {{_mm256_shuffle_ps(low.raw, high.raw, 0x88)}, {_mm256_shuffle_ps(low.raw, high.raw, 0xDD)}};
#else
    static_assert(!kWide<T>);
    return {hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)};
#endif
  }
}

template <class T>
HWY_INLINE void storeInterleaved(const Block<T>& block, T* to) {
  const Tag<T> tag;
  hn::StoreU(hn::InterleaveLower(tag, block.re, block.im), tag, to);
  hn::StoreU(hn::InterleaveUpper(tag, block.re, block.im), tag, to + kLanes<T>);
}

/// Transposes the square that two doubles or four floats make in each 128-bit half.
template <class T>
HWY_INLINE void transposeHalves(Vector<T>* rows) {
  const Tag<T> tag;
  if constexpr (sizeof(T) == 8) {
    const Vector<T> first = hn::InterleaveLower(tag, rows[0], rows[1]);
    rows[1] = hn::InterleaveUpper(tag, rows[0], rows[1]);
    rows[0] = first;
  } else {
    const Vector<T> evenLow = hn::InterleaveLower(tag, rows[0], rows[2]);
    const Vector<T> evenHigh = hn::InterleaveUpper(tag, rows[0], rows[2]);
    const Vector<T> oddLow = hn::InterleaveLower(tag, rows[1], rows[3]);
    const Vector<T> oddHigh = hn::InterleaveUpper(tag, rows[1], rows[3]);
    rows[0] = hn::InterleaveLower(tag, evenLow, oddLow);
    rows[1] = hn::InterleaveUpper(tag, evenLow, oddLow);
    rows[2] = hn::InterleaveLower(tag, evenHigh, oddHigh);
    rows[3] = hn::InterleaveUpper(tag, evenHigh, oddHigh);
  }
}

/// Stores column i of a square of vectors in block `numberInLane(i)`.
template <class T>
HWY_INLINE void storeColumns(Vector<T>* rows, T* to) {
  const Tag<T> tag;
  transposeHalves<T>(rows);
  if constexpr (kWide<T>) {
    constexpr size_t kHalf = kLanes<T> / 2;
    transposeHalves<T>(rows + kHalf);
    HWY_UNROLL(4)
    for (size_t i = 0; i < kHalf; ++i) {
      hn::Store(hn::ConcatLowerLower(tag, rows[i + kHalf], rows[i]), tag,
                to + numberInLane<T>(i) * kBlockSize<T>);
      hn::Store(hn::ConcatUpperUpper(tag, rows[i + kHalf], rows[i]), tag,
                to + numberInLane<T>(i + kHalf) * kBlockSize<T>);
    }
  } else {
    HWY_UNROLL(4)
    for (size_t i = 0; i < kLanes<T>; ++i) hn::Store(rows[i], tag, to + i * kBlockSize<T>);
  }
}

/// Stores as many blocks as there are lanes, so that number j of block i becomes number i of block j.
template <class T>
HWY_INLINE void storeTransposed(const Block<T>* blocks, T* to) {
  Vector<T> rows[kLanes<T>];
  HWY_UNROLL(8)
  for (size_t lane = 0; lane < kLanes<T>; ++lane) rows[lane] = blocks[numberInLane<T>(lane)].re;
  storeColumns(rows, to);
  HWY_UNROLL(8)
  for (size_t lane = 0; lane < kLanes<T>; ++lane) rows[lane] = blocks[numberInLane<T>(lane)].im;
  storeColumns(rows, to + kLanes<T>);
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
