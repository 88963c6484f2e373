// The recursions of a cascade over one block of samples, forwards and in reverse.
//
// A section waits for its own last sample. So up to four second-order ones share a loop, with their states in
// registers, and each works while the others wait.

// Highway includes this once for each target.
#if defined(GYRE_CPU_FILTER_SECTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GYRE_CPU_FILTER_SECTIONS_INL
#undef GYRE_CPU_FILTER_SECTIONS_INL
#else
#define GYRE_CPU_FILTER_SECTIONS_INL
#endif

#include <algorithm>

#include "cpu/filter_channels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::HWY_NAMESPACE {

inline constexpr size_t kSectionsAtOnce = 4;
inline constexpr size_t kMostUnrolledOrder = 8;

template <class Channels>
class Sections {
 public:
  using Sample = typename Channels::Sample;

  Sections(const Sample* coefficients, size_t count, size_t order)
      : coefficients_(coefficients), count_(count), order_(order) {}

  /// The input is at `signals`, and each section writes its output `stride` past its input. That may be 0.
  HWY_NOINLINE void filter(Sample* state, Sample* signals, size_t stride, size_t length) const {
    for (size_t first = 0; first < count_; first += atOnce()) {
      forwardLoop(std::min(atOnce(), count_ - first))({coefficients_ + first * (2 * order_ + 1),
                                                       state + first * order_, signals + first * stride,
                                                       stride, length, order_});
    }
  }

  /// Turns the `cotangent` of the output into that of the input, and likewise that of the `state`. Section
  /// `s` leaves `length + order` *adjoints* at `adjoints + s * stride`: its output's cotangent, filtered
  /// backwards by `1 / a`, and then its last state's.
  HWY_NOINLINE void pullBack(Sample* state, Sample* cotangent, Sample* adjoints, size_t stride,
                             size_t length) const {
    for (size_t section = 0; section < count_; ++section)
      std::memcpy(static_cast<void*>(adjoints + section * stride + length), state + section * order_,
                  order_ * sizeof(Sample));
    for (size_t end = count_; end > 0;) {
      const size_t count = std::min(atOnce(), end);
      end -= count;
      backwardLoop(count)({coefficients_ + end * (2 * order_ + 1), state + end * order_,
                           adjoints + end * stride, stride, length, order_},
                          cotangent);
    }
  }

 private:
  /// What one loop works on, from its first section.
  struct Run {
    const Sample* coefficients;
    Sample *state, *rows;
    size_t stride, length, order;
  };
  using ForwardLoop = void (*)(const Run&);
  using BackwardLoop = void (*)(const Run&, Sample*);

  size_t atOnce() const { return Channels::kIsReal && order_ == 2 ? kSectionsAtOnce : 1; }

  ForwardLoop forwardLoop(size_t count) const {
    if constexpr (Channels::kIsReal) {
      static constexpr std::array<ForwardLoop, kSectionsAtOnce> kByCount{forward<2, 1>, forward<2, 2>,
                                                                         forward<2, 3>, forward<2, 4>};
      if (order_ == 2) return kByCount[count - 1];
      if (order_ == 1) return forward<1, 1>;
    }
    // Designed filters of these orders run in double precision.
    if constexpr (std::is_same_v<Sample, double>) {
      static constexpr std::array<ForwardLoop, kMostUnrolledOrder - 2> kByOrder{
          forward<3, 1>, forward<4, 1>, forward<5, 1>, forward<6, 1>, forward<7, 1>, forward<8, 1>};
      if (order_ <= kMostUnrolledOrder) return kByOrder[order_ - 3];
    }
    return forwardOfAnyOrder;
  }

  BackwardLoop backwardLoop(size_t count) const {
    if constexpr (Channels::kIsReal) {
      static constexpr std::array<BackwardLoop, kSectionsAtOnce> kByCount{backward<1>, backward<2>,
                                                                          backward<3>, backward<4>};
      if (order_ == 2) return kByCount[count - 1];
    }
    return backwardOfAnyOrder;
  }

  static HWY_INLINE Sample advance(const Sample* HWY_RESTRICT b, Sample* HWY_RESTRICT z, size_t order,
                                   Sample x) {
    const Sample* const a = b + order;
    const Sample y = b[0] * x + z[0];
    for (size_t k = 1; k < order; ++k) z[k - 1] = (b[k] * x + z[k]) - a[k] * y;
    z[order - 1] = b[order] * x - a[order] * y;
    return y;
  }

  template <size_t kOrder, size_t kCount>
  static void forward(const Run& run) {
    constexpr size_t kWidth = 2 * kOrder + 1;
    std::array<Sample, kCount * kWidth> coefficients;
    std::array<Sample, kCount * kOrder> state;
    for (size_t index = 0; index < coefficients.size(); ++index)
      coefficients[index] = run.coefficients[index];
    for (size_t index = 0; index < state.size(); ++index) state[index] = run.state[index];
    const size_t stride = run.stride;
    for (Sample *at = run.rows, *const end = at + run.length; at != end; ++at) {
      const Sample input = *at;
      Sample x = input;
      HWY_UNROLL(4)
      for (size_t section = 0; section < kCount; ++section) {
        x = advance(&coefficients[section * kWidth], &state[section * kOrder], kOrder, x);
        at[(section + 1) * stride] = x;
      }
      if (HWY_LIKELY(!Channels::anyZero(input))) continue;
      HWY_UNROLL(4)
      for (size_t section = 0; section < kCount; ++section)
        Channels::rest(input, &state[section * kOrder], kOrder);
    }
    for (size_t index = 0; index < state.size(); ++index) run.state[index] = state[index];
  }

  static void forwardOfAnyOrder(const Run& given) {
    const Run run = given;
    for (Sample *at = run.rows, *const end = at + run.length; at != end; ++at) {
      const Sample input = *at;
      at[run.stride] = advance(run.coefficients, run.state, run.order, input);
      if (Channels::anyZero(input)) Channels::rest(input, run.state, run.order);
    }
  }

  /// For sections of order 2. A state's cotangent is the next two adjoints.
  template <size_t kCount>
  static void backward(const Run& run, Sample* cotangent) {
    std::array<Sample, kCount * 5> coefficients;
    std::array<Sample, kCount * 2> state;
    for (size_t index = 0; index < coefficients.size(); ++index)
      coefficients[index] = run.coefficients[index];
    for (size_t index = 0; index < state.size(); ++index) state[index] = run.state[index];
    Sample* const adjoints = run.rows;
    const size_t stride = run.stride;
    for (size_t t = run.length; t-- > 0;) {
      const Sample input = cotangent[t];
      Sample passed = input;
      HWY_UNROLL(4)
      for (size_t done = 0; done < kCount; ++done) {
        const size_t section = kCount - 1 - done;
        const Sample *const b = &coefficients[section * 5], *const a = b + 2;
        Sample* const next = &state[section * 2];
        const Sample adjoint = (passed - a[2] * next[1]) - a[1] * next[0];
        passed = (b[2] * next[1] + b[1] * next[0]) + b[0] * adjoint;
        next[1] = next[0];
        next[0] = adjoints[section * stride + t] = adjoint;
      }
      cotangent[t] = passed;
      if (HWY_LIKELY(!Channels::anyZero(input))) continue;
      HWY_UNROLL(4)
      for (size_t section = 0; section < kCount; ++section) Channels::rest(input, &state[section * 2], 2);
    }
    for (size_t index = 0; index < state.size(); ++index) run.state[index] = state[index];
  }

  static void backwardOfAnyOrder(const Run& given, Sample* cotangent) {
    const Run run = given;
    const Sample *const b = run.coefficients, *const a = b + run.order;
    for (size_t t = run.length; t-- > 0;) {
      Sample* const adjoints = run.rows + t;
      const Sample input = cotangent[t];
      Sample adjoint = input - a[run.order] * adjoints[run.order];
      Sample passed = b[run.order] * adjoints[run.order];
      HWY_UNROLL(1)
      for (size_t k = run.order - 1; k > 0; --k) {
        adjoint = adjoint - a[k] * adjoints[k];
        passed = passed + b[k] * adjoints[k];
      }
      adjoints[0] = adjoint;
      cotangent[t] = passed + b[0] * adjoint;
      if (Channels::anyZero(input)) Channels::rest(input, adjoints, run.order);
    }
    std::memcpy(static_cast<void*>(run.state), run.rows, run.order * sizeof(Sample));
  }

  const Sample* coefficients_;
  size_t count_, order_;
};

}  // namespace gyre::core::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
