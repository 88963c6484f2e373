#include "cpu/decompose/backend.hpp"

namespace gyre::core::cpu::decompose {
namespace {

thread_local Backend* backendOfThread = nullptr;

template <class T>
Strided<T> transposed(Strided<T> a) {
  const int part = a.part == 0 ? 0 : a.part ^ (Eigen::Lower | Eigen::Upper);
  return {a.data, a.columns, a.rows, a.columnStep, a.rowStep, a.isConjugate, part};
}

/// The entries of a row that are stored.
template <class T>
std::pair<ptrdiff_t, ptrdiff_t> storedRange(const Strided<T>& a, ptrdiff_t row) {
  const ptrdiff_t gap = (a.part & (Eigen::UnitDiag | Eigen::ZeroDiag)) != 0 ? 1 : 0;
  return {(a.part & Eigen::Upper) != 0 ? std::min(row + gap, a.columns) : 0,
          (a.part & Eigen::Lower) != 0 ? std::min(row + 1 - gap, a.columns) : a.columns};
}

/// Gives `factor * a` as plain columns, which lie in `copy` unless `a` is that already.
template <class T>
Strided<T> packed(const Strided<T>& a, Dense<T>& copy, T factor = 1) {
  if (a.rowStep == 1 && a.part == 0 && !a.isConjugate && factor == T(1)) return a;
  copy.resize(a.rows, a.columns);
  T* entry = copy.data();
  for (ptrdiff_t column = 0; column < a.columns; ++column, entry += a.rows) {
    const auto [begin, end] = storedRange(transposed(a), column);
    if (a.part != 0) std::fill_n(entry, a.rows, T{});
    if ((a.part & Eigen::UnitDiag) != 0 && column < a.rows) entry[column] = factor;
    for (ptrdiff_t row = begin; row < end; ++row) {
      const T value = a.data[row * a.rowStep + column * a.columnStep];
      entry[row] = times(factor, a.isConjugate ? conjugateOf(value) : value);
    }
  }
  return {copy.data(), a.rows, a.columns, 1, a.rows};
}

/// Products are row-major, so they are given transposes.
template <class T>
Factor<T> transposedFactor(const Strided<T>& a, Dense<T>& copy, T factor = 1) {
  if (a.columnStep == 1 && a.part == 0 && !a.isConjugate && factor == T(1)) return {a.data, a.rowStep, true};
  const Strided<T> plain = packed(a, copy, factor);
  return {plain.data, plain.columnStep};
}

}  // namespace

struct alignas(Buffer::kAlignment) Backend::Piece {
  Piece* below;
  bool isReleased;
};

Backend::Backend(const Workspace& given)
    : space(given), outer_(std::exchange(backendOfThread, this)), next_(given.begin), end_(given.end) {}

Backend::~Backend() { backendOfThread = outer_; }

Backend& Backend::current() { return *backendOfThread; }

void* Backend::allocate(size_t bytes) {
  const uint64_t needed = (uint64_t{bytes} + 2 * sizeof(Piece) - 1) / sizeof(Piece) * sizeof(Piece);
  if (needed > static_cast<size_t>(end_ - next_)) {
    const size_t last =
        overflow_.empty() ? static_cast<size_t>(space.end - space.begin) / 4 : overflow_.back().size();
    const Buffer& more = overflow_.emplace_back(needed + last);
    top_ = nullptr;
    next_ = more.data();
    end_ = next_ + more.size();
  }
  top_ = new (next_) Piece{top_, false};
  next_ += static_cast<size_t>(needed);
  return top_ + 1;
}

[[gnu::noinline]] void Backend::release(void* memory) {
  if (memory == nullptr) return;
  (static_cast<Piece*>(memory) - 1)->isReleased = true;
  for (; top_ != nullptr && top_->isReleased; top_ = top_->below) next_ = reinterpret_cast<std::byte*>(top_);
}

template <class T>
void addStridedProduct(Strided<T> target, T factor, Strided<T> a, Strided<T> b) {
  if (target.rows == 0 || target.columns == 0 || a.columns == 0) return;
  if (target.columns > 1 && (target.rows == 1 || target.rowStep != 1)) {
    target = transposed(target);
    b = transposed(std::exchange(a, transposed(b)));
  }
  const Workspace& space = Backend::current().space;
  T* const sums = const_cast<T*>(target.data);
  Dense<T> copyOfA, copyOfB;
  if (target.columns == 1 && a.columnStep == 1) {
    // The kernel conjugates `x`, and conj(a) b is conj(a conj(b)).
    b.isConjugate = kParts<T> == 2 && b.isConjugate == a.isConjugate;
    const T* const x = packed(b, copyOfB).data;
    for (ptrdiff_t row = 0; row < a.rows; ++row) {
      const auto [begin, end] = storedRange(a, row);
      T sum = space.kernels.dot(x + begin, a.data + row * a.rowStep + begin, end - begin);
      if ((a.part & Eigen::UnitDiag) != 0 && row < a.columns) sum += conjugateOf(x[row]);
      sums[row * target.rowStep] += times(factor, a.isConjugate ? conjugateOf(sum) : sum);
    }
  } else if (target.rowStep != 1) {
    const Strided<T> copy = packed(target, copyOfA);
    addStridedProduct(copy, factor, a, b);
    for (ptrdiff_t column = 0; column < copy.columns; ++column) {
      for (ptrdiff_t row = 0; row < copy.rows; ++row)
        sums[row * target.rowStep + column * target.columnStep] = copy.data[column * copy.rows + row];
    }
  } else if (target.columns == 1 || a.columns == 1) {
    a = packed(a, copyOfA);
    b = packed(b, copyOfB);
    for (ptrdiff_t column = 0; column < target.columns; ++column) {
      for (ptrdiff_t k = 0; k < a.columns; ++k) {
        space.kernels.add(sums + column * target.columnStep, times(factor, b.data[column * b.columnStep + k]),
                          a.data + k * a.columnStep, a.rows);
      }
    }
  } else {
    const int sign = factor == T(-1) ? -1 : 1;
    addProduct<T>({transposedFactor(b, copyOfB, sign < 0 ? -factor : factor), transposedFactor(a, copyOfA),
                   sums, target.columnStep, target.columns, a.columns, target.rows, sign},
                  space.productScratch, space.productBytes, space.workers);
  }
}

template void addStridedProduct(Strided<double>, double, Strided<double>, Strided<double>);
template void addStridedProduct(Strided<Complex>, Complex, Strided<Complex>, Strided<Complex>);

}  // namespace gyre::core::cpu::decompose
