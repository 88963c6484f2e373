// Small symmetric matrices by Jacobi's method, one in each lane of a vector. A lane that needs no rotation
// gets the identity, so its results do not depend on its neighbours.
#include "cpu/decompose/decompose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/decompose/jacobi.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gyre::core::cpu::decompose::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kTag;
constexpr auto kLanes = static_cast<ptrdiff_t>(hn::MaxLanes(kTag));
using Vector = hn::Vec<decltype(kTag)>;

HWY_INLINE Vector all(double value) { return hn::Set(kTag, value); }

/// One entry of each matrix.
struct alignas(kLanes * sizeof(double)) Entry {
  double lanes[kLanes];

  HWY_INLINE Vector get() const { return hn::Load(kTag, lanes); }
  HWY_INLINE void set(Vector values) { hn::Store(values, kTag, lanes); }
};

class SideBySide {
 public:
  SideBySide(const Problem& problem, ptrdiff_t first, ptrdiff_t count)
      : problem_(problem),
        first_(first),
        count_(count),
        size_(problem.rows),
        vectorRows_(problem.wanted == VectorSet::none ? 0 : size_) {}

  void run() {
    // Convergence is quadratic, and takes about seven.
    constexpr int kMostSweeps = 40;
    readScaled();
    for (int sweep = 0; sweep < kMostSweeps && rotateAllPairs(); ++sweep) {
    }
    sort();
    for (ptrdiff_t k = 0; k < size_; ++k) store(a_[k][k].get() * unit_.get(), problem_.results[0], k, size_);
    for (ptrdiff_t k = 0; k < vectorRows_; ++k) writeVector(k);
  }

 private:
  /// A matrix that is not finite becomes zero, with a unit of NaN.
  void readScaled() {
    const ptrdiff_t elements = size_ * size_;
    const std::byte* const data = problem_.matrix.data;
    Vector largest = all(0), zeroOrNaN = all(0);
    for (ptrdiff_t row = 0; row < size_; ++row) {
      for (ptrdiff_t column = 0; column <= row; ++column) {
        Entry& entry = a_[row][column];
        entry.set(all(0));
        for (ptrdiff_t lane = 0; lane < count_; ++lane) {
          const ptrdiff_t place = (first_ + lane) * elements + row * size_ + column;
          entry.lanes[lane] = problem_.matrix.isSingle ? reinterpret_cast<const float*>(data)[place]
                                                       : reinterpret_cast<const double*>(data)[place];
        }
      }
    }
    for (ptrdiff_t row = 0; row < size_; ++row) {
      for (ptrdiff_t column = 0; column <= row; ++column) {
        largest = hn::Max(largest, hn::Abs(a_[row][column].get()));
        zeroOrNaN = hn::MulAdd(a_[row][column].get(), all(0), zeroOrNaN);
      }
    }
    const Vector factor = hn::IfThenElse(largest > all(0x1p1000), all(0x1p-24),
                                         hn::IfThenElse(largest < all(0x1p-400), all(0x1p600), all(1)));
    unit_.set(all(1) / factor + zeroOrNaN);
    for (ptrdiff_t row = 0; row < size_; ++row) {
      for (ptrdiff_t column = 0; column <= row; ++column) {
        a_[row][column].set(hn::IfThenZeroElse(hn::IsNaN(zeroOrNaN), a_[row][column].get() * factor));
        v_[row][column].set(all(0));
        v_[column][row].set(all(row == column ? 1 : 0));
      }
    }
  }

  /// Pairs with the same sum of indices have no index in common, so their rotations need not wait for each
  /// other. This order is equivalent to the one by rows. False if nothing was left to do.
  bool rotateAllPairs() {
    bool rotated = false;
    for (ptrdiff_t sum = 1; sum <= 2 * size_ - 3; ++sum) {
      for (ptrdiff_t p = std::max<ptrdiff_t>(0, sum - size_ + 1); 2 * p < sum; ++p)
        rotated |= rotate(p, sum - p);
    }
    return rotated;
  }

  /// Clears the entry at which `p` and the greater `q` meet.
  HWY_INLINE bool rotate(ptrdiff_t p, ptrdiff_t q) {
    const Vector first = a_[p][p].get(), second = a_[q][q].get(), joint = a_[q][p].get();
    const auto counts = hn::Abs(joint) > all(kEpsilon / 4) * hn::Min(hn::Abs(first), hn::Abs(second));
    if (hn::AllFalse(kTag, counts)) return false;
    const Vector slope = (second - first) / (joint + joint);
    const Vector root = hn::Sqrt(hn::MulAdd(slope, slope, all(1)));
    const Vector tangent = hn::IfThenElseZero(counts, all(1) / (slope + hn::CopySignToAbs(root, slope)));
    const Vector c = all(1) / hn::Sqrt(hn::MulAdd(tangent, tangent, all(1))), s = tangent * c;
    a_[p][p].set(hn::NegMulAdd(tangent, joint, first));
    a_[q][q].set(hn::MulAdd(tangent, joint, second));
    a_[q][p].set(hn::IfThenZeroElse(counts, joint));
    const auto turn = [&](Entry& x, Entry& y) HWY_ATTR {
      const Vector oldX = x.get(), oldY = y.get();
      x.set(hn::NegMulAdd(s, oldY, c * oldX));
      y.set(hn::MulAdd(s, oldX, c * oldY));
    };
    for (ptrdiff_t k = 0; k < p; ++k) turn(a_[p][k], a_[q][k]);
    for (ptrdiff_t k = p + 1; k < q; ++k) turn(a_[k][p], a_[q][k]);
    for (ptrdiff_t k = q + 1; k < size_; ++k) turn(a_[k][p], a_[k][q]);
    for (ptrdiff_t k = 0; k < vectorRows_; ++k) turn(v_[p][k], v_[q][k]);
    return true;
  }

  void sort() {
    for (ptrdiff_t end = 1; end < size_; ++end) {
      for (ptrdiff_t q = end; q > 0; --q) {
        const auto swaps = a_[q][q].get() < a_[q - 1][q - 1].get();
        const auto exchange = [&](Entry& x, Entry& y) HWY_ATTR {
          const Vector oldX = x.get(), oldY = y.get();
          x.set(hn::IfThenElse(swaps, oldY, oldX));
          y.set(hn::IfThenElse(swaps, oldX, oldY));
        };
        exchange(a_[q - 1][q - 1], a_[q][q]);
        for (ptrdiff_t k = 0; k < vectorRows_; ++k) exchange(v_[q - 1][k], v_[q][k]);
      }
    }
  }

  /// With the sign that `fixPhase` gives.
  void writeVector(ptrdiff_t column) {
    Vector best = all(0);
    for (ptrdiff_t k = 0; k < size_; ++k) {
      const Vector score = v_[column][k].get() * all(1 / (kPivotBias + static_cast<double>(k)));
      best = hn::IfThenElse(hn::Abs(score) > hn::Abs(best), score, best);
    }
    const Vector signOrNaN = hn::MulAdd(unit_.get(), all(0), hn::CopySignToAbs(all(1), best));
    for (ptrdiff_t k = 0; k < size_; ++k)
      store(v_[column][k].get() * signOrNaN, problem_.results[1], k * size_ + column, size_ * size_);
  }

  /// Into one place of each lane's result, which has this many `elements`.
  void store(Vector values, Stored target, ptrdiff_t place, ptrdiff_t elements) const {
    Entry entry;
    // The identity can turn -0 into 0, so all zeros get that sign.
    entry.set(values + all(0));
    place += first_ * elements;
    for (ptrdiff_t lane = 0; lane < count_; ++lane, place += elements) {
      if (target.isSingle) {
        reinterpret_cast<float*>(target.data)[place] = static_cast<float>(entry.lanes[lane]);
      } else {
        reinterpret_cast<double*>(target.data)[place] = entry.lanes[lane];
      }
    }
  }

  /// The lower triangle, by rows.
  Entry a_[kLargestSideBySide][kLargestSideBySide];
  /// By columns.
  Entry v_[kLargestSideBySide][kLargestSideBySide];
  /// What the eigenvalues of `a_` must be multiplied by.
  Entry unit_;
  const Problem& problem_;
  const ptrdiff_t first_, count_, size_, vectorRows_;
};

void runSideBySide(const Problem& problem, ptrdiff_t count) {
  for (ptrdiff_t first = 0; first < count; first += kLanes)
    SideBySide(problem, first, std::min(kLanes, count - first)).run();
}

}  // namespace
}  // namespace gyre::core::cpu::decompose::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core::cpu::decompose {

HWY_EXPORT(runSideBySide);

void eighSideBySide(const Problem& first, ptrdiff_t count) {
  HWY_DYNAMIC_DISPATCH(runSideBySide)(first, count);
}

}  // namespace gyre::core::cpu::decompose
#endif
