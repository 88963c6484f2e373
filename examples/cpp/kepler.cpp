// Solves Kepler's equation, M = E - e sin E, for many M at once, and differentiates through the solver.
// Given a path, it also saves the program there, for `gyre run` or JavaScript.
#include <cstdio>
#include <gyre/gyre.hpp>

using gyre::Tensor;

/// Newton's method. Each lane makes only the trips that it needs.
Tensor eccentricAnomaly(const Tensor& mean, const Tensor& e) {
  const auto residual = [&](const Tensor& anomaly) { return anomaly - e * sin(anomaly) - mean; };
  return gyre::whileLoop(
      [&](const Tensor& anomaly) { return abs(residual(anomaly)) > 1e-14; },
      [&](const Tensor& anomaly) { return anomaly - residual(anomaly) / gyre::grad(residual)(anomaly); },
      mean + e * sin(mean), {.maxTrips = 50});
}

int main(int argc, char** argv) try {
  const gyre::Function solve = gyre::compile(
      [](const Tensor& mean, const Tensor& e) {
        const auto each = gyre::vmap(gyre::valueAndGrad(eccentricAnomaly), {.inAxes = {0, gyre::noAxis}});
        const auto [anomaly, rate] = each(mean, e);
        return gyre::Named{{"anomaly", anomaly}, {"rate", rate}};
      },
      {{"mean", gyre::DType::float64, {gyre::openSize}}, {"e", gyre::DType::float64}});

  const std::vector<double> means{0.1, 1, 2, 3};
  const gyre::Named result = solve(means, 0.6);
  for (size_t index = 0; index < means.size(); ++index) {
    // The exact rate is 1 / (1 - e cos E).
    std::printf("M = %.1f  E = %.12f  dE/dM = %.12f\n", means[index], result["anomaly"][index].item(),
                result["rate"][index].item());
  }
  if (argc > 1) solve.save(argv[1]);
} catch (const gyre::Error& error) {
  std::fprintf(stderr, "%s error: %s\n", nameOf(error.code()), error.what());
  return 1;
}
