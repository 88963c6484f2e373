// The kernels of `real_subsequences.cpp`, which explains them. Compiled once per Highway target.
#if defined(GYRE_FFT_REAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_FFT_REAL_INL
#undef GYRE_FFT_REAL_INL
#else
#define GYRE_FFT_REAL_INL
#endif

#include <numbers>
#include <type_traits>

#include "fft/butterfly-inl.hpp"
#include "fft/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::fft::HWY_NAMESPACE {

template <class T>
void enterReal(const T* signal, size_t span, const T* twiddles, T* work) {
  const Tag<T> tag;
  const Vector<T> rootHalf = splat(std::numbers::sqrt2_v<T> / 2);
  const size_t legStride = span * kVectorWidth<T>;
  T* folded = work + 6 * legStride;
  HWY_UNROLL(1)
  for (const T* const end = signal + legStride; signal != end; signal += kVectorWidth<T>) {
    Vector<T> x[8];
    const T* leg = signal;
    HWY_UNROLL(8)
    for (size_t j = 0; j < 8; ++j, leg = opaque(leg + legStride)) x[j] = hn::LoadU(tag, leg);
    Vector<T> sums[4];
    Vector<T> differences[4];
    HWY_UNROLL(4)
    for (size_t j = 0; j < 4; ++j) {
      sums[j] = hn::Add(x[j], x[j + 4]);
      differences[j] = hn::Sub(x[j], x[j + 4]);
    }
    const Vector<T> cosines = hn::Mul(hn::Sub(differences[1], differences[3]), rootHalf);
    const Vector<T> sines =
        hn::Mul(hn::Add(differences[1], differences[3]), splat(-std::numbers::sqrt2_v<T> / 2));
    const Block<T> bins[] = {{hn::Add(differences[0], cosines), hn::Sub(sines, differences[2])},
                             {hn::Sub(sums[0], sums[2]), hn::Sub(sums[3], sums[1])},
                             {hn::Sub(differences[0], cosines), hn::Add(sines, differences[2])}};
    hn::Store(hn::Add(sums[0], sums[2]), tag, folded);
    hn::Store(hn::Add(sums[1], sums[3]), tag, folded + legStride);
    T* to = work;
    HWY_UNROLL(3)
    for (size_t j = 0; j < 3; ++j, to = opaque(to + 2 * legStride)) {
      storeBlock(bins[j] * loadRepeated(twiddles + 2 * j), to);
    }
    folded = opaque(folded + kVectorWidth<T>);
    work = opaque(work + kBlockSize<T>);
    twiddles += 6;
  }
}

/// The transpose of `enterReal`.
template <class T>
void leaveReal(T* work, const uint32_t* offsets, size_t span, const T* twiddles, T* signal) {
  const Tag<T> tag;
  const Vector<T> rootHalf = splat(std::numbers::sqrt2_v<T> / 2);
  const size_t legStride = span * kVectorWidth<T>;
  HWY_UNROLL(1)
  for (const T* const end = signal + legStride; signal != end; signal += kVectorWidth<T>) {
    const T* from = opaque(work + offsets[0]);
    const Block<T> first = twiddled<true>(loadBlock(from), loadRepeated(twiddles));
    const Block<T> third =
        twiddled<true>(loadBlock(opaque(from + 4 * legStride)), loadRepeated(twiddles + 4));
    const Block<T> sum = first + third;
    const Block<T> difference = third - first;
    // As in `runButterfly`, stores make V8 finish this half before it loads the other.
    if constexpr (HWY_ARCH_WASM) storeBlock(sum, opaque(work + offsets[0]));
    const Block<T> second =
        twiddled<true>(loadBlock(opaque(from + 2 * legStride)), loadRepeated(twiddles + 2));
    const auto store = [&](size_t leg, size_t opposite, Vector<T> shared, Vector<T> change) GYRE_FFT_INLINE {
      T* const lower = opaque(signal + HWY_MIN(leg, opposite) * legStride);
      T* const upper = lower + 4 * legStride;
      hn::StoreU(hn::Add(shared, change), tag, leg < opposite ? lower : upper);
      hn::StoreU(hn::Sub(shared, change), tag, leg < opposite ? upper : lower);
    };
    const Vector<T> even = hn::Load(tag, work + offsets[1]);
    store(0, 4, hn::Add(even, second.re), sum.re);
    store(2, 6, hn::Sub(even, second.re), difference.im);
    const Vector<T> odd = hn::Load(tag, work + offsets[2]);
    store(5, 1, hn::Sub(odd, second.im), hn::Mul(hn::Add(difference.re, sum.im), rootHalf));
    store(3, 7, hn::Add(odd, second.im), hn::Mul(hn::Sub(difference.re, sum.im), rootHalf));
    offsets = opaque(offsets + 3);
    twiddles += 6;
  }
}

template <bool kInverse, class T>
void untangleSubsequences(T* work, const uint32_t* offsets, size_t length, const T* factors) {
  // The last bin comes from the first, as the transform is periodic.
  if constexpr (!kInverse) storeBlock(loadBlock(work + offsets[0]), work + offsets[length]);
  Vector<T> sign = splat(T{1});
  Vector<T> mirrorSign = splat(length % 2 == 0 ? T{1} : T{-1});
  HWY_UNROLL(1)
  for (const uint32_t* high = offsets + length; offsets <= high;
       ++offsets, --high, factors = opaque(factors + 2)) {
    T* const binAt = opaque(work + *offsets);
    T* const mirrorAt = opaque(work + *high);
    Block<T> bin = loadBlock(binAt);
    Block<T> mirror = loadBlock(mirrorAt);
    if constexpr (!kInverse) untanglePair<false>(bin, mirror, loadRepeated(factors));
    bin.im = hn::Mul(bin.im, sign);
    mirror.im = hn::Mul(mirror.im, mirrorSign);
    if constexpr (kInverse) untanglePair<true>(bin, mirror, loadRepeated(factors));
    storeBlock(bin, binAt);
    storeBlock(mirror, mirrorAt);
    sign = hn::Neg(sign);
    mirrorSign = hn::Neg(mirrorSign);
  }
}

/// Where the butterflies of a quartet have their legs in the half spectrum. The upper half of the legs lie
/// beyond its end, so it holds those conjugated and backwards.
template <class T>
class Legs {
 public:
  HWY_INLINE Legs(T* spectrum, size_t subsequenceLength, size_t bin)
      : lower_(spectrum + 2 * bin),
        upper_(spectrum + subsequenceLength * kReals - 2 * (bin + kQuartet - 1)),
        legStride_(2 * subsequenceLength) {}

  HWY_INLINE T* lower(size_t leg, size_t run) const {
    return opaque(lower_ + leg * legStride_) + run * kReals;
  }
  HWY_INLINE T* upper(size_t leg, size_t run) const {
    return opaque(upper_ - leg * legStride_) + (2 * kQuartet - (run + 1) * kReals);
  }
  /// To the next quartet.
  HWY_INLINE void advance() {
    lower_ = opaque(lower_ + 4 * kQuartet);
    upper_ = opaque(upper_ - 4 * kQuartet);
  }

 private:
  static constexpr size_t kReals = kVectorWidth<std::remove_const_t<T>>;
  T* lower_;
  T* upper_;
  size_t legStride_;
};

template <bool kScaled, class T>
HWY_INLINE void collectRealAs(const T* work, const Quartets<T>& quartets, T* spectrum) {
  const Vector<T> scale = splat(quartets.scale);
  const Vector<T> conjugatingScale = alternating(quartets.scale, -quartets.scale);
  const T* twiddles = quartets.twiddles;
  const uint32_t* offsets = quartets.offsets;
  Legs<T> legs(spectrum, quartets.subsequenceLength, quartets.firstBin);
  HWY_UNROLL(1)
  for (const uint32_t* const end = offsets + kQuartet * quartets.count; offsets != end; legs.advance()) {
    HWY_UNROLL(4)
    for (size_t run = 0; run < kQuartet / kRunLength<T>; ++run) {
      Vector<T> parts[kVectorWidth<T>];
      HWY_UNROLL(4)
      for (size_t k = 0; k < kRunLength<T>; ++k) {
        const size_t bin = run * kRunLength<T> + k;
        const Block<T> product =
            loadBlock(opaque(work + offsets[bin])) * loadBlock(twiddles + bin * kBlockSize<T>);
        parts[2 * k] = product.re;
        parts[2 * k + 1] = product.im;
      }
      transpose<T>(parts);
      Run<T> x[kVectorWidth<T>];
      HWY_UNROLL(8)
      for (size_t j = 0; j < kVectorWidth<T>; ++j) x[j] = {parts[j]};
      butterfly<kVectorWidth<T>>(x);
      HWY_UNROLL(4)
      for (size_t leg = 0; leg < kVectorWidth<T> / 2; ++leg) {
        const Vector<T> mirrored = reversedRun<T>(x[leg + kVectorWidth<T> / 2].parts);
        hn::StoreU(kScaled ? hn::Mul(x[leg].parts, scale) : x[leg].parts, Tag<T>(), legs.lower(leg, run));
        hn::StoreU(
            kScaled ? hn::Mul(mirrored, conjugatingScale) : hn::Xor(mirrored, alternating(T{0}, T{-0.0})),
            Tag<T>(), legs.upper(leg, run));
      }
    }
    offsets = opaque(offsets + kQuartet);
    twiddles = opaque(twiddles + kQuartet * kBlockSize<T>);
  }
}

template <class T>
void collectReal(const T* work, const Quartets<T>& quartets, T* spectrum) {
  if (quartets.scale == 1) {
    collectRealAs<false>(work, quartets, spectrum);
  } else {
    collectRealAs<true>(work, quartets, spectrum);
  }
}

template <class T>
void distributeReal(const T* spectrum, const Quartets<T>& quartets, T* work) {
  const Vector<T> scale = splat(quartets.scale);
  const Vector<T> conjugatingScale = alternating(quartets.scale, -quartets.scale);
  const T* twiddles = quartets.twiddles;
  const uint32_t* offsets = quartets.offsets;
  Legs<const T> legs(spectrum, quartets.subsequenceLength, quartets.firstBin);
  HWY_UNROLL(1)
  for (const uint32_t* const end = offsets + kQuartet * quartets.count; offsets != end; legs.advance()) {
    HWY_UNROLL(4)
    for (size_t run = 0; run < kQuartet / kRunLength<T>; ++run) {
      Run<T> x[kVectorWidth<T>];
      HWY_UNROLL(4)
      for (size_t leg = 0; leg < kVectorWidth<T> / 2; ++leg) {
        const Vector<T> mirrored = reversedRun<T>(hn::LoadU(Tag<T>(), legs.upper(leg, run)));
        x[leg] = {hn::Mul(hn::LoadU(Tag<T>(), legs.lower(leg, run)), scale)};
        x[leg + kVectorWidth<T> / 2] = {hn::Mul(mirrored, conjugatingScale)};
      }
      if (run == 0 && HWY_UNLIKELY(legs.lower(0, 0) == spectrum)) {
        // The first and last bins of a real signal are real, whatever the caller has there.
        x[0].parts = hn::InsertLane(x[0].parts, 1, T{0});
        x[kVectorWidth<T> / 2].parts = hn::InsertLane(x[kVectorWidth<T> / 2].parts, 1, T{0});
      }
      butterfly<kVectorWidth<T>>(x);
      Vector<T> parts[kVectorWidth<T>];
      HWY_UNROLL(8)
      for (size_t j = 0; j < kVectorWidth<T>; ++j)
        parts[j] = x[(kVectorWidth<T> - j) % kVectorWidth<T>].parts;
      transpose<T>(parts);
      HWY_UNROLL(4)
      for (size_t k = 0; k < kRunLength<T>; ++k) {
        const size_t bin = run * kRunLength<T> + k;
        const Block<T> twiddle = loadBlock(twiddles + bin * kBlockSize<T>);
        storeBlock(twiddled<true, T>({parts[2 * k], parts[2 * k + 1]}, twiddle), opaque(work + offsets[bin]));
      }
    }
    offsets = opaque(offsets + kQuartet);
    twiddles = opaque(twiddles + kQuartet * kBlockSize<T>);
  }
}

}  // namespace gyre::core::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
