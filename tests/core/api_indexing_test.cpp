// Indices, switches and trees, as C++ and C write them.
#include <gtest/gtest.h>

#include "gyre/gyre.hpp"

namespace gyre {
namespace {

using Numbers = std::vector<double>;

std::string failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(nameOf(error.code())) + ' ' + error.what();
  }
  return "none";
}

template <class Target>
concept CanBeSet = requires(const Target& target) {
  set(target, 0, 1);
};
static_assert(CanBeSet<Tensor> && !CanBeSet<Variable>);

TEST(CppIndices, TakeEveryForm) {
  const Tensor x = reshape(arange(12), {3, 4});
  EXPECT_EQ(get(x, "1:, ::2").toVector(), (Numbers{4, 6, 8, 10}));
  EXPECT_EQ(get(x, 0).toVector(), (Numbers{0, 1, 2, 3}));
  EXPECT_EQ(get(x, {0, 1}).item(), 1);
  EXPECT_EQ(get(x, {tensor({0, 2}), std::vector{1, 3}}).toVector(), (Numbers{1, 11}));
  EXPECT_EQ(get(x, {newAxis, "...", -1}).shape(), (std::vector<int64_t>{1, 3}));
  EXPECT_EQ(get(x, {7, 7}, {.mode = "clip"}).item(), 11);
  EXPECT_EQ(get(set(x, {":", tensor(1)}, -1), "0").toVector(), (Numbers{0, -1, 2, 3}));
  EXPECT_EQ(maxAt(zeros(2), tensor({1, 1}), tensor({5, 3})).toVector(), (Numbers{0, 5}));
  EXPECT_EQ(dynamicSlice(x, {tensor(1), 2}, {2, 1}).toVector(), (Numbers{6, 10}));
  EXPECT_EQ(dynamicSlice(x[0], 1, 2.0).toVector(), (Numbers{1, 2}));
  EXPECT_EQ(updateSlice(x, {2, 1}, zeros({1, 2}))[2].toVector(), (Numbers{8, 0, 0, 11}));
  EXPECT_EQ(take(x, -1, {.axis = 1, .mode = "clip"}).toVector(), (Numbers{0, 4, 8}));
  EXPECT_NE(failureOf([&] { get(x, "1;2"); }).find("value get: cannot read the index '1;2'"),
            std::string::npos);
}

TEST(CppOps, ListsOfOperandsKeepTheirOrder) {
  const Tensor a = tensor({1.0, 2.0, 3.0, 5.0}, {2, 2}), b = tensor({1.0, 2.0});
  EXPECT_EQ(einsum("ij,j", a, b).toVector(), (Numbers{5, 13}));
  const auto [lu, pivots] = luFactor(a);
  EXPECT_TRUE(allclose(luSolve({lu, pivots}, matmul(a, b)), b).item<bool>());
  EXPECT_EQ(gradient(b, {0.5})[0].toVector(), (Numbers{2, 2}));
  EXPECT_EQ(stddev(b).item(), 0.5);
}

TEST(CppSwitch, RunsOneBranch) {
  const auto pick = compile([](const Tensor& index, const Tensor& x) {
    return switchCase(
        index,
        [&] {
          return std::pair{-x, 0};
        },
        [&] {
          return std::pair{x + 1, 1};
        },
        [&] {
          return std::pair{x * x, x};
        });
  });
  EXPECT_EQ(pick(-4, 5).first.item(), -5);
  EXPECT_EQ(pick(1, 5).first.item(), 6);
  EXPECT_EQ(pick(9, 5).second.item(), 5);

  const Variable seen(0);
  std::vector<std::function<void()>> branches;
  branches.reserve(5);
  for (int branch = 0; branch < 5; ++branch)
    branches.emplace_back([&, branch] { seen.assignAdd(branch * 10); });
  switchCase(3, branches);
  EXPECT_EQ(seen.read().item(), 30);
}

TEST(CppSwitch, NamesWhatIsWrong) {
  EXPECT_EQ(failureOf([] {
              switchCase(
                  0, [] { return zeros(1); }, [] { return zeros(2); });
            }),
            "shape switchCase: result[0] is float64[1] in branch 0, but float64[2] in branch 1");
  EXPECT_EQ(failureOf([] { switchCase(0, std::vector<std::function<Tensor()>>()); }),
            "value switchCase: there is no branch 0 among 0");
}

TEST(CSwitch, EndsOnlyWhatItBegan) {
  const auto graph = detail::create<gyre_graph>(gyre_graph_create);
  gyre_value one = 0, index = 0, output = 0;
  ASSERT_EQ(gyre_number(graph.get(), 1, &one), GYRE_OK);
  EXPECT_EQ(gyre_case_end(graph.get(), 2, 0, 1, &one, nullptr), GYRE_ERROR_SCOPE);
  ASSERT_EQ(gyre_case_begin(graph.get(), one, 2, 0), GYRE_OK);
  ASSERT_EQ(gyre_for_begin(graph.get(), one, 0, nullptr, nullptr, &index, nullptr), GYRE_OK);
  EXPECT_EQ(gyre_case_end(graph.get(), 2, 1, 1, &one, &output), GYRE_ERROR_SCOPE);
  EXPECT_EQ(detail::fetch<size_t>(gyre_graph_depth, graph.get()), 2);
}

TEST(CppTrees, AreMappedAndRavelled) {
  const std::pair params{tensor({1.0, 2.0, 3.0, 4.0}, {2, 2}), Named{{"n", tensor(7)}}};
  const auto sums = tree::map([](const Tensor& a, const Tensor& b) { return a + b; }, params, params);
  EXPECT_EQ(sums.second["n"].item(), 14);
  EXPECT_EQ(tree::leaves(params).size(), 2);

  const auto [vector, unravel] = tree::ravel(params);
  EXPECT_EQ(vector.toVector(), (Numbers{1, 2, 3, 4, 7}));
  const auto doubled = unravel(vector * 2);
  EXPECT_EQ(doubled.first[1].toVector(), (Numbers{6, 8}));
  EXPECT_EQ(doubled.second["n"].dtype(), DType::int32);
  EXPECT_THROW(tree::ravel(params).second(zeros(4)), Error);
}

}  // namespace
}  // namespace gyre
