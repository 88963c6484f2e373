#include "cpu/triangular.hpp"

namespace gyre::core::cpu {
namespace {

template <class T>
void substituteRows(Triangle triangle, Corner<T> matrix, Corner<T> x, ptrdiff_t size, ptrdiff_t columns) {
  const bool upper = triangle == Triangle::upper;
  for (ptrdiff_t done = 0; done < size; ++done) {
    const ptrdiff_t row = upper ? size - 1 - done : done;
    const ptrdiff_t first = upper ? row + 1 : 0;
    T* target = &x(row, 0);
    for (ptrdiff_t known = first; known < first + done; ++known) {
      const T weight = matrix(row, known);
      const T* source = &x(known, 0);
      for (ptrdiff_t column = 0; column < columns; ++column) target[column] -= times(weight, source[column]);
    }
    if (triangle == Triangle::unitLower) continue;
    const T pivot = matrix(row, row);
    for (ptrdiff_t column = 0; column < columns; ++column) target[column] /= pivot;
  }
}

}  // namespace

template <class T>
[[gnu::noinline]] void Blocked<T>::subtract(Corner<T> c, Corner<T> a, Corner<T> b, ptrdiff_t rows,
                                            ptrdiff_t depth, ptrdiff_t columns) const {
  addProduct<T>({{a.data, a.stride}, {b.data, b.stride}, c.data, c.stride, rows, depth, columns, -1}, scratch,
                workerBytes, workers);
}

template <class T>
[[gnu::noinline]] void Blocked<T>::substitute(Triangle triangle, Corner<T> matrix, Corner<T> x,
                                              ptrdiff_t size, ptrdiff_t columns) const {
  if (size <= kPanelWidth) return substituteRows(triangle, matrix, x, size, columns);
  // The half that needs no other is solved first.
  const bool upper = triangle == Triangle::upper;
  const ptrdiff_t half = size / 2;
  const ptrdiff_t first = upper ? size - half : 0;
  const ptrdiff_t second = upper ? 0 : half;
  substitute(triangle, matrix.from(first, first), x.from(first, 0), half, columns);
  subtract(x.from(second, 0), matrix.from(second, first), x.from(first, 0), size - half, half, columns);
  substitute(triangle, matrix.from(second, second), x.from(second, 0), size - half, columns);
}

template struct Blocked<float>;
template struct Blocked<double>;
template struct Blocked<std::complex<float>>;
template struct Blocked<std::complex<double>>;

}  // namespace gyre::core::cpu
