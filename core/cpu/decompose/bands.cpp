#include "cpu/decompose/bands.hpp"

#include "cpu/step.hpp"

namespace gyre::core::cpu::decompose {
namespace {

/// The rotation that turns (x, y) into (length, 0).
struct Givens {
  double c = 1, s = 0, length;

  [[gnu::always_inline]] Givens(double x, double y) : length(x) {
    if (y == 0) return;
    double unit = 1;
    if (x * x + y * y < 0x1p-900) {
      unit = 0x1p-600;
      x /= unit;
      y /= unit;
    }
    const double hypotenuse = std::sqrt(x * x + y * y);
    c = x / hypotenuse;
    s = y / hypotenuse;
    length = hypotenuse * unit;
  }
};

/// A part of a band that has no zero beside its diagonal, counted from one end or the other. A sweep runs
/// from entry 0 to entry `last`, where a value then comes loose.
struct Chain {
  double* diagonal;
  double* beside;
  int start, step, last;

  double& d(int k) const { return diagonal[k * step]; }
  double& e(int k) const { return beside[k * step]; }
  Rotation rotation(int k, const Givens& turn) const {
    return {turn.c, turn.s, start + k * step, start + (k + 1) * step};
  }
};

/// Sweeps the chains of a band until `isNegligible(e, d, d')` holds for each entry beside the diagonal.
template <class IsNegligible, class Sweep>
bool sweepUntilDiagonal(Band band, const IsNegligible& isNegligible, const Sweep& sweep) {
  constexpr ptrdiff_t kMostSweepsPerValue = 60;
  double* const d = band.diagonal;
  double* const e = band.beside;
  // Below this, the product of two entries could underflow, and a sweep would die out before its end.
  const double floor =
      0x1p-460 * std::max(largestOf({d, band.size, 1, 0}), largestOf({e, band.size - 1, 1, 0}));
  ptrdiff_t sweepsLeft = kMostSweepsPerValue * band.size;
  int lastLow = static_cast<int>(band.size);
  bool isDownwards = true;
  for (int high = lastLow - 1; high > 0;) {
    int low = high;
    while (low > 0 && std::abs(e[low - 1]) > floor &&
           !isNegligible(std::abs(e[low - 1]), std::abs(d[low - 1]), std::abs(d[low])))
      --low;
    if (low > 0) e[low - 1] = 0;
    if (low == high) {
      --high;
      continue;
    }
    if (sweepsLeft-- == 0) return false;
    // A graded chain keeps its small values if sweeps start at its large end. Its parts keep that direction.
    if (high < lastLow) {
      isDownwards = std::abs(d[low]) >= std::abs(d[high]);
      lastLow = low;
    }
    sweep(isDownwards ? Chain{d + low, e + low, low, 1, high - low}
                      : Chain{d + high, e + high - 1, high, -1, high - low});
  }
  return true;
}

/// With Wilkinson's shift.
void sweepSymmetric(Chain chain, RotationProduct& vectors) {
  const int last = chain.last;
  const double slope = (chain.d(last - 1) - chain.d(last)) / (2 * chain.e(last - 1));
  const double shift =
      chain.d(last) - chain.e(last - 1) / (slope + std::copysign(std::sqrt(slope * slope + 1), slope));
  double lead = chain.d(0) - shift, bulge = chain.e(0);
  double here = chain.d(0), joint = chain.e(0);
  for (int k = 0; k < last; ++k) {
    const Givens turn(lead, bulge);
    if (k > 0) chain.e(k - 1) = turn.length;
    const double mixed = (chain.d(k + 1) - here) * turn.s + 2 * joint * turn.c;
    chain.d(k) = here + turn.s * mixed;
    here = chain.d(k + 1) - turn.s * mixed;
    lead = turn.c * mixed - joint;
    if (k + 1 < last) {
      bulge = turn.s * chain.e(k + 1);
      joint = turn.c * chain.e(k + 1);
    }
    vectors.add(chain.rotation(k, turn));
  }
  chain.d(last) = here;
  chain.e(last - 1) = lead;
}

/// The smaller singular value of the last 2 × 2 block; or 0 if a shift would swamp the chain's small values.
double shiftForBidiagonal(Chain chain) {
  double least = std::abs(chain.d(chain.last)), most = least;
  for (int k = 0; k < chain.last; ++k) {
    least = std::min(least, std::abs(chain.d(k)));
    most = std::max(most, std::max(std::abs(chain.d(k)), std::abs(chain.e(k))));
  }
  if (least <= 0x1p-26 * most) return 0;
  const double a = std::abs(chain.d(chain.last - 1)), b = std::abs(chain.d(chain.last));
  const double joint = chain.e(chain.last - 1);
  return 2 * a * (b / (Givens(a + b, joint).length + Givens(a - b, joint).length));
}

/// Demmel and Kahan's sweep, which subtracts nothing. It also moves a zero on the diagonal to the end.
void sweepWithoutShift(Chain chain, RotationProduct& left, RotationProduct& right) {
  Givens ofColumns(1, 0), ofRows(1, 0);
  for (int k = 0; k < chain.last; ++k) {
    ofColumns = Givens(chain.d(k) * ofColumns.c, chain.e(k));
    if (k > 0) chain.e(k - 1) = ofRows.s * ofColumns.length;
    ofRows = Givens(ofRows.c * ofColumns.length, chain.d(k + 1) * ofColumns.s);
    chain.d(k) = ofRows.length;
    right.add(chain.rotation(k, ofColumns));
    left.add(chain.rotation(k, ofRows));
  }
  const double end = chain.d(chain.last) * ofColumns.c;
  chain.d(chain.last) = end * ofRows.c;
  chain.e(chain.last - 1) = end * ofRows.s;
}

/// Golub and Kahan's sweep.
void sweepBidiagonal(Chain chain, RotationProduct& left, RotationProduct& right) {
  const double shift = shiftForBidiagonal(chain);
  if (shift == 0) return sweepWithoutShift(chain, left, right);
  double here = chain.d(0), joint = chain.e(0);
  double lead = (std::abs(here) - shift) * (std::copysign(1.0, here) + shift / here), bulge = joint;
  for (int k = 0; k < chain.last; ++k) {
    const Givens ofColumns(lead, bulge);
    if (k > 0) chain.e(k - 1) = ofColumns.length;
    const double above = ofColumns.c * joint - ofColumns.s * here, next = ofColumns.c * chain.d(k + 1);
    const Givens ofRows(ofColumns.c * here + ofColumns.s * joint, ofColumns.s * chain.d(k + 1));
    chain.d(k) = ofRows.length;
    lead = ofRows.c * above + ofRows.s * next;
    here = ofRows.c * next - ofRows.s * above;
    if (k + 1 < chain.last) {
      bulge = ofRows.s * chain.e(k + 1);
      joint = ofRows.c * chain.e(k + 1);
    }
    right.add(chain.rotation(k, ofColumns));
    left.add(chain.rotation(k, ofRows));
  }
  chain.d(chain.last) = here;
  chain.e(chain.last - 1) = lead;
}

}  // namespace

RotationProduct::RotationProduct(ptrdiff_t size, Workspace& space)
    : kernels_(space.kernels),
      workers_(space.workers),
      size_(size),
      stripCount_((size + kernels_.stripHeight - 1) / kernels_.stripHeight),
      strips_(space.take<double>(stripCount_ * kernels_.stripHeight * size)),
      queue_(space.take<Rotation>(kQueuedSweeps * size)) {
  const ptrdiff_t height = kernels_.stripHeight;
  for (ptrdiff_t k = 0; k < size; ++k) strips_[(k / height * size + k) * height + k % height] = 1;
}

void RotationProduct::applyQueue() {
  if (queued_ == 0) return;
  parallelFor(workers_, stripCount_, 2 * queued_, [&](int64_t begin, int64_t end, size_t) {
    for (auto strip = static_cast<ptrdiff_t>(begin); strip < end; ++strip)
      kernels_.rotateStrip(strips_ + strip * kernels_.stripHeight * size_, queue_, queued_);
  });
  queued_ = 0;
}

template <class T>
void RotationProduct::copyTo(Columns<T> target, const int* order) {
  applyQueue();
  const ptrdiff_t height = kernels_.stripHeight;
  for (ptrdiff_t column = 0; column < size_; ++column) {
    for (ptrdiff_t row = 0; row < size_; row += height) {
      std::copy_n(strips_ + row * size_ + order[column] * height, std::min(height, size_ - row),
                  target.at(row, column));
    }
  }
}

template void RotationProduct::copyTo(Columns<double>, const int*);
template void RotationProduct::copyTo(Columns<Complex>, const int*);

bool diagonaliseSymmetric(Band band, RotationProduct& vectors) {
  return sweepUntilDiagonal(
      band, [](double joint, double a, double b) { return joint * joint <= kEpsilon * kEpsilon / 4 * a * b; },
      [&](Chain chain) { sweepSymmetric(chain, vectors); });
}

bool diagonaliseBidiagonal(Band band, RotationProduct& left, RotationProduct& right) {
  return sweepUntilDiagonal(
      band, [](double joint, double a, double b) { return joint <= 2 * kEpsilon * std::min(a, b); },
      [&](Chain chain) {
        // Read from its other end, the chain is the transpose.
        const bool isTransposed = chain.step < 0;
        sweepBidiagonal(chain, isTransposed ? right : left, isTransposed ? left : right);
      });
}

// By insertion, which costs less than the iteration that found the keys.
const int* sortWithOrder(double* keys, ptrdiff_t count, Workspace& space) {
  int* const order = space.take<int>(count);
  for (int from = 0; from < count; ++from) {
    const double key = keys[from];
    int place = from;
    for (; place > 0 && keys[place - 1] > key; --place) {
      keys[place] = keys[place - 1];
      order[place] = order[place - 1];
    }
    keys[place] = key;
    order[place] = from;
  }
  return order;
}

}  // namespace gyre::core::cpu::decompose
