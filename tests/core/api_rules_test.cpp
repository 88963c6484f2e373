// Rules, transposes and Jacobians, through C++ and C.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "api_programs.h"
#include "gyre/gyre.hpp"

namespace gyre {
namespace {

void expectNear(const Tensor& actual, const std::vector<double>& expected) {
  const std::vector<double> numbers = actual.toVector<double>();
  ASSERT_EQ(numbers.size(), expected.size());
  for (size_t index = 0; index < numbers.size(); ++index)
    EXPECT_NEAR(numbers[index], expected[index], 1e-12) << index;
}

TEST(CRules, EachKindGivesItsDerivative) {
  std::array<double, 6> answers{};
  ASSERT_EQ(differentiate_by_rules(answers.data()), GYRE_OK) << gyre_last_error();
  const std::array expected{3.0, 0.5, -0.25, 0.5 / std::sqrt(2), 4.0, -0.25 / std::pow(2, 1.5)};
  for (size_t index = 0; index < expected.size(); ++index)
    EXPECT_NEAR(answers[index], expected[index], 1e-15) << index;
}

TEST(CRules, MisuseIsRefused) {
  gyre_graph* graph = nullptr;
  ASSERT_EQ(gyre_graph_create(&graph), GYRE_OK);
  gyre_value x = 0;
  std::array<gyre_value, 3> params{};
  ASSERT_EQ(gyre_number(graph, 2, &x), GYRE_OK);
  EXPECT_EQ(gyre_rule_begin(graph, 4, 1, &x, nullptr, params.data()), GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_rule_next(graph, 1, &x, 3, params.data()), GYRE_ERROR_SCOPE);
  ASSERT_EQ(gyre_rule_begin(graph, GYRE_CUSTOM_ROOT, 1, &x, nullptr, params.data()), GYRE_OK);
  EXPECT_EQ(gyre_rule_end(graph, 1, &x, 1, params.data()), GYRE_ERROR_SCOPE);
  EXPECT_STREQ(gyre_last_error(), "customRoot: it was ended before f was begun");
  ASSERT_EQ(gyre_rule_begin(graph, GYRE_CUSTOM_JVP, 1, &x, nullptr, params.data()), GYRE_OK);
  EXPECT_EQ(gyre_rule_next(graph, 1, &x, 2, params.data()), GYRE_ERROR_VALUE);
  gyre_graph_destroy(graph);
}

TEST(CppRules, ACustomJvpMayCallItself) {
  // It claims the derivatives of exp(2x).
  std::function<Tensor(Tensor)> f;
  f = customJvp([](const Tensor& x) { return exp(x); },
                [&](const Tensor& x, const Tensor& t) {
                  const Tensor y = f(x);
                  return std::pair{y, 2 * y * t};
                });
  expectNear(f(0), {1});
  expectNear(grad(f)(0), {2});
  expectNear(hessian(f)(0), {4});
}

TEST(CppRules, ACustomVjpGivesAGradientForEachArgument) {
  const auto f = customVjp([](const Tensor& x, const Tensor& y) { return x * y; },
                           [](const Tensor& x, const Tensor& y) {
                             return std::pair{x * y, std::pair{x, y}};
                           },
                           [](const std::pair<Tensor, Tensor>& saved, const Tensor& g) {
                             return std::tuple{g * saved.second * 10, g * saved.first};
                           });
  const auto [byX, byY] = grad<0, 1>(f)(2, 3);
  expectNear(byX, {30});
  expectNear(byY, {2});
  expectNear(jvp(f, std::tuple{2, 3}, std::tuple{1, 1}).second, {32});
}

TEST(CppRules, SolversGiveTheGradientOfADenseSolve) {
  const Tensor a = tensor({4.0, 1.0, -2.0, 3.0}, {2, 2}), b = tensor({1.0, 2.0});
  const auto densely = [](const auto& matvec, const Tensor& y) { return solve(jacfwd(matvec)(y), y); };
  const auto times = [](const Tensor& m) { return [m](const Tensor& x) { return matmul(m, x); }; };
  const std::vector<double> expected =
      grad([&](const Tensor& m) { return sum(square(solve(m, b))); })(a).toVector<double>();

  expectNear(
      grad([&](const Tensor& m) { return sum(square(customLinearSolve(times(m), b, densely, densely))); })(a),
      expected);
  const auto residual = [&](const Tensor& m) {
    return [&b, m](const Tensor& x) { return matmul(m, x) - b; };
  };
  const auto known = [&](const auto&, const Tensor&) { return solve(a, b); };
  expectNear(grad([&](const Tensor& m) { return sum(square(customRoot(residual(m), b, known))); })(a),
             expected);
  expectNear(
      grad([&](const Tensor& m) { return sum(square(customRoot(residual(m), b, known, densely))); })(a),
      expected);

  const auto counted = [](const auto&, const Tensor& y) { return std::pair{y / 2, Tensor(7)}; };
  const auto halved = [&](const Tensor& y) {
    const auto [x, trips] =
        customLinearSolve([](const Tensor& v) { return v * 2; }, y, counted, symmetric, hasAux);
    return std::pair{sum(x), trips};
  };
  const auto [gradient, trips] = grad(halved, hasAux)(b);
  expectNear(gradient, {0.5, 0.5});
  expectNear(trips, {7});
  expectNear(valueAndGrad(halved, hasAux)(b).first.first, {1.5});
}

TEST(CppRules, JacobiansAndTransposes) {
  const auto f = [](const Tensor& x, const Tensor& s) { return std::pair{x * x * s, sum(x)}; };
  const Tensor x = tensor({1.0, 2.0});
  for (const auto& rows : {jacfwd<0, 1>(f)(x, 3), jacrev<0, 1>(f)(x, 3)}) {
    expectNear(std::get<0>(rows.at(0)), {6, 0, 0, 12});
    expectNear(std::get<1>(rows.at(0)), {1, 4});
    expectNear(std::get<0>(rows.at(1)), {1, 1});
    expectNear(std::get<1>(rows.at(1)), {0});
  }
  expectNear(linearTranspose([](const Tensor& v) { return cumsum(v); }, x)(tensor({1.0, 10.0})), {11, 10});
}

}  // namespace
}  // namespace gyre
