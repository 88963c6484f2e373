// Work on the neighbourhood of each entry: correlations, rank filters and resizing.
#pragma once

namespace gyre::core::cuda {

/// The entries of the two factors that meet in one result, along one axis.
struct Meetings {
  Long first, second;  ///< where they first do; `first` is past the end if they never do
  Long secondStep;

  __device__ void find(const ProductAxis& axis, Long own) {
    const Long start = own * axis.ownFactor + axis.offset;
    first = 0;
    second = start;
    secondStep = axis.factor;
    if (axis.divisor == 1) return;
    const Long lacking = (axis.period - start / axis.common % axis.period) % axis.period;
    first = start % axis.common == 0 ? lacking * axis.inverse % axis.period : axis.firstLength;
    second = (start + first * axis.factor) / axis.divisor;
    secondStep = axis.factor / axis.common;
  }

  /// Adds meeting number `term` to both offsets. False if either lies outside.
  __device__ bool step(const ProductAxis& axis, Boundary boundary, Long term, Long (&offsets)[2]) const {
    const Long j = first + term * axis.period;
    const Long other = sourceIndex(boundary, second + term * secondStep, axis.secondLength);
    offsets[0] = offsets[0] * axis.firstLength + j;
    offsets[1] = offsets[1] * axis.secondLength + other;
    return j < axis.firstLength && other >= 0;
  }
};

/// One result of a correlation.
template <class T, int kAxes>
struct Correlated {
  const CorrelationArguments& a;
  Meetings meetings[kAxes];
  Long channels[2], entry;

  __device__ Correlated(const CorrelationArguments& arguments, Long result) : a(arguments) {
#pragma unroll
    for (int axis = kAxes - 1; axis >= 0; --axis)
      meetings[axis].find(a.axes[axis], peel(result, a.axes[axis].results));
    channels[1] = peel(result, a.innerChannels);
    channels[0] = peel(result, a.outerChannels);
    entry = entryOf(a.resultEntries, result);
  }

  __device__ T sumOfStretch(Long stretch) const {
    Long terms[kAxes], offsets[2];
#pragma unroll
    for (int axis = kAxes - 1; axis >= 0; --axis) terms[axis] = peel(stretch, a.axes[axis].terms);
    const Long channel = peel(stretch, a.summedChannels), whole = entry + entryOf(a.summedEntries, stretch);
#pragma unroll
    for (int which = 0; which < 2; ++which) {
      const CorrelationArguments::Factor& factor = a.factors[which];
      offsets[which] = entryOf(factor.operand.map, whole) * factor.channels +
                       channels[0] * factor.channelStrides[0] + channels[1] * factor.channelStrides[1] +
                       channel * factor.channelStrides[2];
    }
    bool isInside = true;
#pragma unroll
    for (int axis = 0; axis < kAxes - 1; ++axis)
      isInside &= meetings[axis].step(a.axes[axis], a.boundary, terms[axis], offsets);

    const ProductAxis& last = a.axes[kAxes - 1];
    const Meetings& along = meetings[kAxes - 1];
    T sum = 0;
    for (Long term = terms[kAxes - 1] * a.kStretch, end = term + a.kStretch;
         isInside && term < end && along.first + term * last.period < last.firstLength; ++term) {
      Long at[2] = {offsets[0], offsets[1]};
      if (along.step(last, a.boundary, term, at))
        sum += as<T>(a.factors[0].operand.data)[at[0]] * as<T>(a.factors[1].operand.data)[at[1]];
    }
    return sum;
  }
};

template <class T, int kAxes>
__device__ void correlate(const CorrelationArguments& a) {
  GYRE_FOR_EACH_BLOCK(block, a.team.blocks) {
    const Team team(a.team, block);
    Sum<T> sum = Sum<T>::identity();
    if (team.first() < team.terms()) {
      const Correlated<T, kAxes> result(a, team.output);
      for (unsigned stretch = team.first(); stretch < team.terms(); stretch += team.step())
        sum.add(result.sumOfStretch(stretch));
    }
    if (team.combine(sum, a.partials)) as<T>(a.to)[team.output] = sum.result();
  }
}

template <class T, int kAxes>
struct Window {
  const RankFilterArguments& a;
  Long corner[kAxes];
  const T* array;

  __device__ Window(const RankFilterArguments& arguments, Long item) : a(arguments) {
    Long elements = 1;
#pragma unroll
    for (int axis = kAxes - 1; axis >= 0; --axis) {
      corner[axis] = peel(item, a.axes[axis].length) - a.axes[axis].before;
      elements *= a.axes[axis].length;
    }
    array = as<T>(a.from) + item * elements;
  }

  /// Gives each entry in row-major order, with its place or -1.
  template <class Visit>
  __device__ void forEach(const Visit& visit) const {
    const RankFilterArguments::Axis& last = a.axes[kAxes - 1];
    for (Long row = 0; row < a.rows; ++row) {
      Long rest = row, start = 0, stride = last.length;
      bool isInside = true;
#pragma unroll
      for (int axis = kAxes - 2; axis >= 0; --axis) {
        const Long index =
            sourceIndex(a.boundary, corner[axis] + peel(rest, a.axes[axis].size), a.axes[axis].length);
        isInside &= index >= 0;
        start += index * stride;
        stride *= a.axes[axis].length;
      }
      for (Long column = 0; column < last.size; ++column) {
        const Long index = sourceIndex(a.boundary, corner[kAxes - 1] + column, last.length);
        isInside&& index >= 0 ? visit(array[start + index], int(start + index)) : visit(T(a.fill), -1);
      }
    }
  }
};

/// Halves the range of keys that holds the rank, each time to keys that are there, so it needs no memory. NaN
/// has the last key, and wins.
template <class T, int kAxes>
__device__ void filterByRank(const RankFilterArguments& a) {
  using Key = decltype(keyOf(T(0)));
  GYRE_FOR_EACH(item, a.extent) {
    const Window<T, kAxes> window(a, item);
    Key low = ~Key(0), high = 0;
    bool hasNaN = false;
    window.forEach([&](T value, int) {
      low = minimum(low, keyOf(value));
      high = maximum(high, keyOf(value));
      hasNaN |= value != value;
    });
    const bool takesFirst = hasNaN || a.rank <= 0;
    if (hasNaN || a.rank < 0) low = high;
    Long below = 0;
    while (!takesFirst && low < high) {
      const Key middle = low + (high - low) / 2;
      Key under = low, over = high;
      Long count = 0;
      window.forEach([&](T value, int) {
        const Key key = keyOf(value);
        count += key <= middle;
        under = key <= middle ? maximum(under, key) : under;
        over = key <= middle ? over : minimum(over, key);
      });
      if (count > a.rank) {
        high = under;
      } else {
        low = over;
        below = count;
      }
    }
    Long skipped = takesFirst ? 0 : a.rank - below;
    window.forEach([&](T value, int place) {
      if (keyOf(value) != low || skipped-- != 0) return;
      a.givesPlaces ? void(as<int>(a.to)[item] = place) : void(as<T>(a.to)[item] = value);
    });
  }
}

/// Only a transpose needs this. An item is a sample.
template <class T>
__device__ void totalResizeWeights(const ResizeArguments& a) {
  GYRE_FOR_EACH(sample, a.extent) as<T>(a.totals)[sample] = T(a.band.totalOf(sample));
}

template <class T>
__device__ void weighResizeRows(const ResizeArguments& a) {
  GYRE_FOR_EACH(row, a.extent)
  as<ResizeBand::Run>(a.runs)[row] =
      a.band.weigh(row, as<const T>(a.totals), as<T>(a.weights) + row * a.longestRun);
}

template <class T>
__device__ void resize(const ResizeArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long line = item;
    const Long column = peel(line, a.inner), row = peel(line, a.newLength);
    const ResizeBand::Run run = as<ResizeBand::Run>(a.runs)[row];
    const T *weights = as<T>(a.weights) + row * a.longestRun,
            *entries = as<T>(a.from) + (line * a.length + run.first) * a.inner + column;
    double sum = 0;
    for (Long index = 0; index < run.count; ++index) sum += weights[index] * entries[index * a.inner];
    as<T>(a.to)[item] = T(sum);
  }
}

}  // namespace gyre::core::cuda
