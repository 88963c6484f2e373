// Blocks of complex numbers in vectors: arithmetic, memory and transposition. Compiled per Highway target.
#if defined(GYRE_FFT_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_BLOCK_INL
#undef GYRE_FFT_BLOCK_INL
#else
#define GYRE_FFT_BLOCK_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

/// For a lambda, which does not inherit its function's instruction set.
#define GYRE_FFT_INLINE HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// At most 256 bits, which makes a block one cache line and keeps lengths with few factors of two efficient.
template <class T>
using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr size_t kVectorWidth = hn::MaxLanes(Tag<T>());
template <class T>
inline constexpr size_t kBlockSize = 2 * kVectorWidth<T>;
template <class T>
inline constexpr bool kWide = kVectorWidth<T> * sizeof(T) == 32;

/// Shuffles that stay within 128-bit halves are the cheap ones. They leave the middle quarters exchanged.
template <class T>
constexpr size_t numberInElement(size_t element) {
  if constexpr (kWide<T>) {
    constexpr size_t kQuarter = kVectorWidth<T> / 4;
    if (element / kQuarter == 1) return element + kQuarter;
    if (element / kQuarter == 2) return element - kQuarter;
  }
  return element;
}

/// Hides where a pointer came from. LLVM then leaves the constant offsets from it inside WebAssembly's loads
/// and stores, where they are free, and does not turn each into an addition.
template <class T>
HWY_INLINE T* opaque(T* pointer) {
#if HWY_ARCH_WASM
  asm("" : "+r"(pointer));
#endif
  return pointer;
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

/// a + conj(b)
template <class T>
HWY_INLINE Block<T> plusConjugate(const Block<T>& a, const Block<T>& b) {
  return {hn::Add(a.re, b.re), hn::Sub(a.im, b.im)};
}

/// a - conj(b)
template <class T>
HWY_INLINE Block<T> minusConjugate(const Block<T>& a, const Block<T>& b) {
  return {hn::Sub(a.re, b.re), hn::Add(a.im, b.im)};
}

/// conj(a - b)
template <class T>
HWY_INLINE Block<T> conjugateOfDifference(const Block<T>& a, const Block<T>& b) {
  return {hn::Sub(a.re, b.re), hn::Sub(b.im, a.im)};
}

template <class T>
HWY_INLINE Block<T> loadBlock(const T* from) {
  return {hn::LoadU(Tag<T>(), from), hn::LoadU(Tag<T>(), from + kVectorWidth<T>)};
}

template <class T>
HWY_INLINE void storeBlock(const Block<T>& block, T* to) {
  hn::StoreU(block.re, Tag<T>(), to);
  hn::StoreU(block.im, Tag<T>(), to + kVectorWidth<T>);
}

/// One complex number, in every element.
template <class T>
HWY_INLINE Block<T> loadRepeated(const T* from) {
  return {splat(from[0]), splat(from[1])};
}

template <class T>
HWY_INLINE Block<T> loadInterleaved(const T* from) {
  const Tag<T> tag;
  const Vector<T> low = hn::LoadU(tag, from);
  const Vector<T> high = hn::LoadU(tag, from + kVectorWidth<T>);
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
  hn::StoreU(hn::InterleaveUpper(tag, block.re, block.im), tag, to + kVectorWidth<T>);
}

/// Neighbouring complex numbers as the caller has them: half as many as a vector has elements. Transposing
/// one such run for each element gives blocks, so a pass that transposes anyway need not split real from
/// imaginary parts first.
template <class T>
struct Run {
  Vector<T> parts;
};

template <class T>
inline constexpr size_t kRunLength = kVectorWidth<T> / 2;

/// One factor for real parts and another for imaginary parts.
template <class T>
HWY_INLINE Vector<T> alternating(T re, T im) {
  return hn::OddEven(splat(im), splat(re));
}

template <class T>
HWY_INLINE Run<T> operator+(const Run<T>& a, const Run<T>& b) {
  return {hn::Add(a.parts, b.parts)};
}

template <class T>
HWY_INLINE Run<T> operator-(const Run<T>& a, const Run<T>& b) {
  return {hn::Sub(a.parts, b.parts)};
}

template <class T>
HWY_INLINE Run<T> plusScaled(const Run<T>& sum, const Run<T>& a, Vector<T> factor) {
  return {hn::MulAdd(a.parts, factor, sum.parts)};
}

template <class T>
HWY_INLINE Run<T> minusScaled(const Run<T>& sum, const Run<T>& a, Vector<T> factor) {
  return {hn::NegMulAdd(a.parts, factor, sum.parts)};
}

template <class T>
HWY_INLINE Run<T> timesI(const Run<T>& a) {
  return {hn::Xor(hn::Reverse2(Tag<T>(), a.parts), alternating(T{-0.0}, T{0}))};
}

template <class T>
HWY_INLINE Run<T> plusI(const Run<T>& a, const Run<T>& b) {
  return a + timesI(b);
}

template <class T>
HWY_INLINE Run<T> minusI(const Run<T>& a, const Run<T>& b) {
  return a - timesI(b);
}

/// The numbers of a run, from last to first.
template <class T>
HWY_INLINE Vector<T> reversedRun(Vector<T> parts) {
  if constexpr (sizeof(T) == 4) {
    const hn::Repartition<uint64_t, Tag<T>> numbers;
    return hn::BitCast(Tag<T>(), hn::Reverse(numbers, hn::BitCast(numbers, parts)));
  } else if constexpr (kWide<T>) {
    return hn::ConcatLowerUpper(Tag<T>(), parts, parts);
  } else {
    return parts;
  }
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

/// Transposes as many vectors as one has elements.
template <class T>
HWY_INLINE void transpose(Vector<T>* rows) {
  transposeHalves<T>(rows);
  if constexpr (kWide<T>) {
    constexpr size_t kHalf = kVectorWidth<T> / 2;
    transposeHalves<T>(rows + kHalf);
    HWY_UNROLL(4)
    for (size_t i = 0; i < kHalf; ++i) {
      const Vector<T> lower = hn::ConcatLowerLower(Tag<T>(), rows[i + kHalf], rows[i]);
      rows[i + kHalf] = hn::ConcatUpperUpper(Tag<T>(), rows[i + kHalf], rows[i]);
      rows[i] = lower;
    }
  }
}

/// Stores number j of each of `rows`, all real parts or all imaginary parts, in block j.
template <class T>
HWY_INLINE void storeColumns(Vector<T>* rows, T* to) {
  transpose<T>(rows);
  HWY_UNROLL(8)
  for (size_t i = 0; i < kVectorWidth<T>; ++i)
    hn::Store(rows[i], Tag<T>(), to + numberInElement<T>(i) * kBlockSize<T>);
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
