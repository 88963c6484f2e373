// The programs that `./dev gpu-check` times. They are recorded here because a GPU machine may have no Node;
// gpu.py has the same ones for JAX and PyTorch.
#pragma once

#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

#include "record/builder.hpp"

namespace gyre::bench {

struct GpuWorkload {
  std::shared_ptr<const core::Graph> graph;
  std::vector<core::Tensor> inputs;

  std::vector<core::TensorView> views() const {
    std::vector<core::TensorView> all;
    for (const core::Tensor& input : inputs) all.push_back(input.view());
    return all;
  }
};

class WorkloadBuilder : public core::Builder {
 public:
  /// A complex64 input whose elements are `at(index)`.
  template <class At>
  core::Value wave(const core::Shape& shape, At at) {
    core::Tensor& tensor = inputs_.emplace_back(core::Type{core::DType::complex64, shape});
    auto* elements = reinterpret_cast<std::complex<float>*>(tensor.data());
    for (int64_t index = 0, end = tensor.type().elements(); index < end; ++index) elements[index] = at(index);
    return input("", tensor.type());
  }

  core::Value count(int value) {
    return input("", inputs_.emplace_back(core::Tensor::scalar(core::DType::int32, value)).type());
  }

  GpuWorkload done(core::Value output) { return {finish({output}), std::move(inputs_)}; }

 private:
  std::vector<core::Tensor> inputs_;
};

inline GpuWorkload batchedFft(int64_t batch, int64_t points) {
  WorkloadBuilder b;
  std::minstd_rand random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  return b.done(b.apply("fft", {b.wave({batch, points}, [&](int64_t) {
                          return std::complex<float>{uniform(random), uniform(random)};
                        })}));
}

/// A pulse in a nonlinear fibre.
inline GpuWorkload splitStep(int64_t points, int trips) {
  constexpr double kWidth = 20, kStep = 0.005;
  WorkloadBuilder b;
  const core::Value pulse = b.wave({points}, [&](int64_t point) {
    return static_cast<float>(
        1.5 / std::cosh((static_cast<double>(point) / static_cast<double>(points) - 0.5) * kWidth));
  });
  const core::Value drift = b.wave({points}, [&](int64_t point) {
    const double wavenumber =
        2 * std::numbers::pi * static_cast<double>(std::min(point, points - point)) / kWidth;
    return std::complex<float>(std::polar(1.0, -0.5 * kStep * wavenumber * wavenumber));
  });
  const core::Value u = b.beginFor(b.count(trips), {pulse})[1];
  const core::Value phase = b.apply("mul", {b.apply("square", {b.apply("abs", {u})}), b.number(kStep)});
  const core::Value spectrum = b.apply("fft", {b.apply("mul", {u, b.apply("cis", {phase})})});
  return b.done(b.end({b.apply("ifft", {b.apply("mul", {spectrum, drift})})})[0]);
}

/// The trips that each point of [-2, 1) x [-1.5, 1.5) takes to escape.
inline GpuWorkload mandelbrot(int64_t side, int mostTrips) {
  WorkloadBuilder b;
  const auto along = [&](int64_t index) { return 3 * static_cast<float>(index) / static_cast<float>(side); };
  const core::Value points = b.wave({side * side}, [&](int64_t index) {
    return std::complex<float>(along(index % side) - 2, along(index / side) - 1.5F);
  });
  const core::Value limit = b.count(mostTrips);
  const core::Value c = b.beginMap({points}, {0})[0];
  const core::Value none =
      b.constant(std::make_shared<core::Tensor>(core::Tensor::scalar(core::DType::int32, 0)));
  core::Values state = b.beginWhile({b.apply("zerosLike", {c}), none});
  const core::Value near =
      b.apply("lessEqual", {b.apply("square", {b.apply("abs", {state[0]})}), b.number(4.0)});
  state = b.next({b.apply("logicalAnd", {near, b.apply("less", {state[1], limit})})});
  state =
      b.end({b.apply("add", {b.apply("square", {state[0]}), c}), b.apply("add", {state[1], b.number(1.0)})});
  return b.done(b.endMap({state[1]}, {0})[0]);
}

}  // namespace gyre::bench
