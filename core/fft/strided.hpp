#pragma once

#include <cstddef>
#include <cstring>

namespace gyre::core::fft {

/// Where element j of line i lies, in reals: `data + i * lineStride + j * stride`.
template <class T>
struct Lines {
  T* data;
  size_t lineStride;
  size_t stride;
};

/// Copies `count` lines of `length` elements, each of `kWidth` reals. The lines advance together, so that
/// neighbouring columns share the cache lines that they are read from.
template <size_t kWidth, class T>
void copyLines(const Lines<const T>& from, const Lines<T>& to, size_t count, size_t length) {
  const Lines<const T> source = from;
  const Lines<T> target = to;
  for (size_t j = 0; j < length; ++j) {
    const T* input = source.data + j * source.stride;
    T* output = target.data + j * target.stride;
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(output + i * target.lineStride, input + i * source.lineStride, kWidth * sizeof(T));
    }
  }
}

}  // namespace gyre::core::fft
