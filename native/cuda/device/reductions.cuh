// Accumulators, and the teams of threads that combine them in an order that only the shape decides.
#pragma once

namespace gyre::core::cuda {

template <class T>
struct Sum {
  T total;
  static __device__ Sum identity() { return {T(0)}; }
  __device__ void add(T term) { total = plus(total, term); }
  __device__ void merge(Sum other) { add(other.total); }
  __device__ T result() const { return total; }
};

template <>
struct Sum<float> {
  double total;
  static __device__ Sum identity() { return {0}; }
  __device__ void add(float term) { total += term; }
  __device__ void merge(Sum other) { total += other.total; }
  __device__ float result() const { return float(total); }
};

/// Knuth's two-sum finds what each addition loses.
template <>
struct Sum<double> {
  double total, lost;
  static __device__ Sum identity() { return {0, 0}; }
  __device__ void add(double term) {
    const double sum = total + term;
    const double taken = sum - total;
    lost += (total - (sum - taken)) + (term - taken);
    total = sum;
  }
  __device__ void merge(Sum other) {
    add(other.total);
    lost += other.lost;
  }
  __device__ double result() const { return lost != 0 && fabs(lost) < infinity() ? total + lost : total; }
};

template <class T>
struct Sum<Complex<T>> {
  Sum<T> re, im;
  static __device__ Sum identity() { return {Sum<T>::identity(), Sum<T>::identity()}; }
  __device__ void add(Complex<T> term) {
    re.add(term.re);
    im.add(term.im);
  }
  __device__ void merge(Sum other) {
    re.merge(other.re);
    im.merge(other.im);
  }
  __device__ Complex<T> result() const { return {re.result(), im.result()}; }
};

/// A reduction whose state is one value. It starts out empty, as multiplying by 1 + 0i would spoil
/// infinities.
template <class T, class Rule>
struct Fold {
  T value;
  bool started;
  static __device__ Fold identity() { return {Rule::ofNothing(T{}), false}; }
  __device__ void add(T term) {
    value = started ? Rule::join(value, term) : term;
    started = true;
  }
  __device__ void merge(Fold other) {
    if (other.started) add(other.value);
  }
  __device__ T result() const { return value; }
};

struct Product {
  template <class T>
  static __device__ T ofNothing(T) {
    return T{1};
  }
  template <class T>
  static __device__ T join(T a, T b) {
    return times(a, b);
  }
};

template <bool kLargest>
struct Extreme {
  template <class T>
  static __device__ T ofNothing(T) {
    return T(kLargest ? -infinity() : infinity());
  }
  static __device__ bool ofNothing(bool) { return !kLargest; }
  static __device__ int ofNothing(int) { return kLargest ? -2147483647 - 1 : 2147483647; }
  static __device__ unsigned ofNothing(unsigned) { return kLargest ? 0 : 4294967295U; }
  template <class T>
  static __device__ T join(T a, T b) {
    return kLargest ? maximum(a, b) : minimum(a, b);
  }
};

/// A thread's place among those that reduce one output.
struct Team {
  TeamLayout layout;
  unsigned member, split, output;
  bool live;

  __device__ Team(const TeamLayout& shared, unsigned block) : layout(shared) {
    const unsigned teams = kBlockThreads / layout.members;
    const unsigned team = layout.spacing == 1 ? threadIdx.x / layout.members : threadIdx.x % teams;
    member = threadIdx.x / layout.spacing % layout.members;
    split = block % layout.splits;
    output = block / layout.splits * teams + team;
    live = output < liveItems(layout.outputs);
  }

  __device__ unsigned first() const { return split * layout.members + member; }
  __device__ unsigned step() const { return layout.splits * layout.members; }
  /// How many terms of the kernel's own this launch adds up.
  __device__ unsigned terms() const { return live && !layout.merging ? layout.length : 0; }

  /// Every thread of the block calls this. It is true in the one thread that then holds an output's result.
  template <class Accumulator>
  __device__ bool combine(Accumulator& own, Pointer scratch) const {
    Accumulator* shared = sharedItems<Accumulator>();
    Accumulator* partials = as<Accumulator>(scratch);
    if (live && layout.merging) {
      for (unsigned index = member; index < layout.length; index += layout.members) {
        own.merge(partials[Long(output) * layout.length + index]);
      }
    }
    // Each round writes the entries of its upper half alone, so none is overwritten while it is being read.
    for (unsigned half = layout.members / 2; half > 0; half /= 2) {
      if (member >= half && member < 2 * half) shared[threadIdx.x] = own;
      __syncthreads();
      if (member < half) own.merge(shared[threadIdx.x + half * layout.spacing]);
    }
    if (layout.members > 1) __syncthreads();
    if (!live || member != 0) return false;
    if (layout.splits > 1) partials[Long(output) * layout.splits + split] = own;
    return layout.splits == 1;
  }

  /// What the earlier members have added up. Every thread of the block calls this.
  template <class Accumulator>
  __device__ Accumulator before(Accumulator own) const {
    Accumulator* shared = sharedItems<Accumulator>();
    Accumulator earlier = Accumulator::identity();
    // In each round a member holds the total of a group, and meets the group beside it.
    for (unsigned size = 1; size < layout.members; size *= 2) {
      shared[threadIdx.x] = own;
      __syncthreads();
      const Accumulator other = shared[threadIdx.x ^ size * layout.spacing];
      __syncthreads();
      if (member & size) earlier.merge(other);
      own.merge(other);
    }
    return earlier;
  }
};

}  // namespace gyre::core::cuda
