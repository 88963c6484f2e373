// Linear filters, with the CPU's order of operations: see Cascade.
#pragma once

namespace gyre::core::cuda {

template <class T>
__device__ T* arrayOf(const Batched& operand, Long entry, Long size) {
  return as<T>(operand.data) + entryOf(operand.map, entry) * size;
}

/// An item is an entry of the output or of the last state, which together are one full convolution.
template <class T>
__device__ void filterFinitely(const FilterArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long t = peel(entry, a.length + a.order);
    const T *taps = arrayOf<T>(a.coefficients, entry, a.order + 1),
            *signal = arrayOf<T>(a.signal, entry, a.length);
    T sum = (t < a.order ? arrayOf<T>(a.state, entry, a.order)[t] : T{}) + T{};
    for (Long k = minimum(a.order, t); k >= 0 && t - k < a.length; --k) sum = sum + taps[k] * signal[t - k];
    (t < a.length ? as<T>(a.newSignal)[entry * a.length + t]
                  : as<T>(a.newState)[entry * a.order + t - a.length]) = sum;
  }
}

/// A few numbers of memory, held in registers until `putBack`. With a count of 0 they stay where they are.
template <class T, int kCount>
struct Held {
  T* home;
  T items[kCount == 0 ? 1 : kCount];

  __device__ void take(T* from) {
    home = from;
#pragma unroll
    for (int index = 0; index < kCount; ++index) items[index] = from[index];
  }
  __device__ T& operator[](int index) { return kCount == 0 ? home[index] : items[index]; }
  __device__ void putBack() const {
#pragma unroll
    for (int index = 0; index < kCount; ++index) home[index] = items[index];
  }
};

inline __device__ bool isSubnormal(float x) { return fabs(x) < 0x1p-126F; }
inline __device__ bool isSubnormal(double x) { return fabs(x) < 0x1p-1022; }
template <class T>
__device__ bool isSubnormal(Complex<T> x) {
  return isSubnormal(x.re) && isSubnormal(x.im);
}

/// `kOrder` is 0 if it is known only from the arguments.
template <class T, int kOrder>
struct Section {
  static constexpr int kWidth = kOrder == 0 ? 0 : 2 * kOrder + 1;
  Held<T, kWidth> coefficients;
  Held<T, kOrder> z;
  int anyOrder;

  __device__ void take(const FilterArguments& a, Long entry, Long section, T* state) {
    anyOrder = int(a.order);
    coefficients.take(arrayOf<T>(a.coefficients, entry, a.sections * (2 * a.order + 1)) +
                      section * (2 * a.order + 1));
    z.take(state + section * a.order);
  }
  __device__ int order() const { return kOrder == 0 ? anyOrder : kOrder; }
  __device__ T b(int k) { return coefficients[k]; }
  __device__ T a(int k) { return coefficients[order() + k]; }

  __device__ T advance(T x) {
    const T y = b(0) * x + z[0];
#pragma unroll
    for (int k = 1; k < order(); ++k) z[k - 1] = (b(k) * x + z[k]) - a(k) * y;
    z[order() - 1] = b(order()) * x - a(order()) * y;
    return y;
  }

  /// At a sample of 0, a state that is all subnormal is set to rest.
  __device__ void rest() {
    bool rests = true;
#pragma unroll
    for (int k = 0; k < order(); ++k) rests = rests && isSubnormal(z[k]);
#pragma unroll
    for (int k = 0; k < order(); ++k) z[k] = rests ? T{} : z[k];
  }
};

/// A thread to a signal. `kTogether` sections go over it at once, and rest by the first one's input, as on
/// the CPU.
template <class T, int kOrder, int kTogether>
__device__ void filterRecursively(const FilterArguments& a) {
  const Long stateSize = a.sections * a.order, blocks = (a.length + a.blockLength - 1) / a.blockLength;
  GYRE_FOR_EACH(entry, a.extent) {
    T *state = as<T>(a.newState) + entry * stateSize, *output = as<T>(a.newSignal) + entry * a.length;
    for (Long index = 0; index < stateSize; ++index)
      state[index] = arrayOf<T>(a.state, entry, stateSize)[index];
    for (Long first = 0; first < a.sections; first += kTogether) {
      const T* input = first == 0 ? arrayOf<T>(a.signal, entry, a.length) : output;
      Section<T, kOrder> sections[kTogether];
      const auto forEach = [&](const auto& visit) {
#pragma unroll
        for (int index = 0; index < kTogether; ++index) {
          if (first + index < a.sections) visit(sections[index], first + index);
        }
      };
      forEach([&](auto& section, Long number) { section.take(a, entry, number, state); });
      // The next sample is on its way while this one is worked on.
      T next = input[0];
      for (Long block = 0; block < blocks; ++block) {
        forEach([&](auto& section, Long number) {
#pragma unroll
          for (int k = 0; k < section.order(); ++k) {
            if (a.newCheckpoints)
              as<T>(a.newCheckpoints)[(entry * blocks + block) * stateSize + number * a.order + k] =
                  section.z[k];
          }
        });
        for (Long t = block * a.blockLength, end = minimum(t + a.blockLength, a.length); t < end; ++t) {
          const T sample = next;
          if (t + 1 < a.length) next = input[t + 1];
          T x = sample;
          forEach([&](auto& section, Long) { x = section.advance(x); });
          output[t] = x;
          if (isZero(sample)) forEach([](auto& section, Long) { section.rest(); });
        }
      }
      forEach([](auto& section, Long) { section.z.putBack(); });
    }
  }
}

/// One signal's way back through a filter, block by block. `Wide` is what the coefficients' sums are kept in.
template <class T, class Wide, int kOrder>
struct FilterAdjoint {
  const FilterArguments& a;
  Long entry;

  __device__ Long stateSize() const { return a.sections * a.order; }
  __device__ Long coefficientCount() const { return a.sections * (2 * a.order + 1); }
  __device__ T* stateCotangent() const { return as<T>(a.newState) + entry * stateSize(); }
  __device__ Wide* totals() const { return as<Wide>(a.totals) + entry * coefficientCount(); }
  /// The scratch has a row for a block's cotangent, one for each section's input and the last one's output,
  /// and a state.
  __device__ T* row(Long number) const {
    const Long rows = a.newCoefficients ? a.sections + 2 : 1;
    return as<T>(a.replayed) + entry * (rows * a.blockLength + stateSize()) + number * a.blockLength;
  }

  __device__ void replay(Long block, Long blocks, Long count) const {
    T* state = row(a.sections + 2);
    const T* saved = arrayOf<T>(a.checkpoints, entry, blocks * stateSize()) + block * stateSize();
    for (Long index = 0; index < stateSize(); ++index) state[index] = saved[index];
    const T* signal = arrayOf<T>(a.original, entry, a.length) + block * a.blockLength;
    for (Long t = 0; t < count; ++t) row(1)[t] = signal[t];
    for (Long number = 0; number < a.sections; ++number) {
      Section<T, kOrder> section;
      section.take(a, entry, number, state);
      const T* input = row(number + 1);
      T* output = row(number + 2);
      for (Long t = 0; t < count; ++t) output[t] = section.advance(input[t]);
    }
  }

  /// The section's `z` is the cotangent of its state.
  __device__ void pullBack(Long number, Long count) const {
    Section<T, kOrder> section;
    section.take(a, entry, number, stateCotangent());
    const int order = section.order();
    Held<Wide, Section<T, kOrder>::kWidth> sums{};
    if (a.newCoefficients) sums.take(totals() + number * (2 * order + 1));
    T* cotangent = row(0);
    for (Long t = count; t-- > 0;) {
      const T given = cotangent[t];
      T ofOutput = given, passed{};
#pragma unroll
      for (int k = order; k > 0; --k) {
        ofOutput = ofOutput - section.a(k) * section.z[k - 1];
        passed = passed + section.b(k) * section.z[k - 1];
      }
      cotangent[t] = passed + section.b(0) * ofOutput;
      if (a.newCoefficients) {
        const T x = row(number + 1)[t], y = row(number + 2)[t];
        sums[0] = sums[0] + numberAs<Wide>(ofOutput * x);
#pragma unroll
        for (int k = 1; k <= order; ++k) {
          sums[k] = sums[k] + numberAs<Wide>(section.z[k - 1] * x);
          sums[order + k] = sums[order + k] - numberAs<Wide>(section.z[k - 1] * y);
        }
      }
#pragma unroll
      for (int k = order - 1; k > 0; --k) section.z[k] = section.z[k - 1];
      section.z[0] = ofOutput;
      if (isZero(given)) section.rest();
    }
    section.z.putBack();
    if (a.newCoefficients) sums.putBack();
  }

  __device__ void run() const {
    for (Long index = 0; index < stateSize(); ++index)
      stateCotangent()[index] = arrayOf<T>(a.state, entry, stateSize())[index];
    for (Long index = 0; a.newCoefficients && index < coefficientCount(); ++index) totals()[index] = Wide{};
    const Long blocks = (a.length + a.blockLength - 1) / a.blockLength;
    for (Long block = blocks; block-- > 0;) {
      const Long first = block * a.blockLength, count = minimum(a.blockLength, a.length - first);
      const T* given = arrayOf<T>(a.signal, entry, a.length) + first;
      for (Long t = 0; t < count; ++t) row(0)[t] = given[t];
      if (a.newCoefficients) replay(block, blocks, count);
      for (Long number = a.sections; number-- > 0;) pullBack(number, count);
      for (Long t = 0; a.newSignal && t < count; ++t)
        as<T>(a.newSignal)[entry * a.length + first + t] = row(0)[t];
    }
    for (Long index = 0; a.newCoefficients && index < coefficientCount(); ++index)
      as<T>(a.newCoefficients)[entry * coefficientCount() + index] = numberAs<T>(totals()[index]);
  }
};

template <class T, class Wide, int kOrder>
__device__ void pullBackFilter(const FilterArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) FilterAdjoint<T, Wide, kOrder>{a, entry}.run();
}

}  // namespace gyre::core::cuda
