// GPUs compile this text too, so it may use no library.
#pragma once

#include <cstdint>

namespace gyre::core {

/// The matrix of the resampling, or of its transpose: each row is zero outside a short run of columns.
class ResizeBand {
 public:
  /// The arguments are as in ResizeWork.
  ResizeBand(int64_t length, int64_t newLength, bool cubic, bool antialias, bool transposed)
      : originals_(static_cast<double>(transposed ? newLength : length)),
        samples_(static_cast<double>(transposed ? length : newLength)),
        narrowing_(antialias && samples_ < originals_ ? samples_ / originals_ : 1),
        radius_((cubic ? 2 : 1) / narrowing_),
        length_(length),
        cubic_(cubic),
        transposed_(transposed) {}

  struct Run {
    int64_t first, count;
  };

  int64_t longestRun() const {
    const double span = 2 * radius_ * (transposed_ ? samples_ / originals_ : 1);
    const int64_t longest = static_cast<int64_t>(span) + 2;
    return longest < length_ ? longest : length_;
  }

  /// The weights of a sample, before they are divided by it, add up to this.
  double totalOf(int64_t sample) const {
    const double centre = centreOf(sample);
    const Run run = between(centre - radius_, centre + radius_, originals_);
    double total = 0;
    for (int64_t original = run.first; original < run.first + run.count; ++original)
      total += curve(centre, original);
    return total;
  }

  /// Writes the weights of a row. Only the transpose reads `totals`, which has an entry for each sample.
  template <class T>
  Run weigh(int64_t row, const T* totals, T* weights) const {
    if (transposed_) {
      const auto sampleAt = [&](double offset) {
        return (static_cast<double>(row) + offset + 0.5) * samples_ / originals_ - 0.5;
      };
      const Run run = between(sampleAt(-radius_), sampleAt(radius_), samples_);
      for (int64_t sample = run.first; sample < run.first + run.count; ++sample)
        *weights++ = static_cast<T>(curve(centreOf(sample), row) / totals[sample]);
      return run;
    }
    const double centre = centreOf(row);
    const Run run = between(centre - radius_, centre + radius_, originals_);
    double total = 0;
    for (int64_t index = 0; index < run.count; ++index) {
      weights[index] = static_cast<T>(curve(centre, run.first + index));
      total += weights[index];
    }
    const double share = 1 / total;
    for (int64_t index = 0; index < run.count; ++index)
      weights[index] = static_cast<T>(weights[index] * share);
    return run;
  }

 private:
  double centreOf(int64_t sample) const {
    return (static_cast<double>(sample) + 0.5) * originals_ / samples_ - 0.5;
  }

  /// The whole numbers strictly between the bounds, from 0 and below `end`.
  static Run between(double low, double high, double end) {
    const int64_t first = low < 0 ? 0 : static_cast<int64_t>(low) + 1;
    const double bound = high < end ? high : end;
    const auto whole = static_cast<int64_t>(bound);
    const int64_t past = whole + (static_cast<double>(whole) < bound ? 1 : 0);
    return {first, past > first ? past - first : 0};
  }

  double curve(double centre, int64_t original) const {
    const double offset = centre - static_cast<double>(original);
    const double x = (offset < 0 ? -offset : offset) * narrowing_;
    if (!cubic_) return 1 - x;
    return x < 1 ? (x - 1) * (1.5 * x * x - x - 1) : (1 - x) * (x - 2) * (x - 2) / 2;
  }

  double originals_, samples_, narrowing_, radius_;
  int64_t length_;
  bool cubic_, transposed_;
};

}  // namespace gyre::core
