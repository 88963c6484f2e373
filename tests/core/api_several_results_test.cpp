// Ops with several results in C and C++.
#include <gtest/gtest.h>

#include "gyre/gyre.hpp"
#include "several_results.hpp"

namespace gyre {
namespace {

using Numbers = std::vector<double>;

TEST(ApiSeveralResults, CGivesThemAllAndNeverTheFirstAlone) {
  const sketch::TestOps ops;
  const detail::Trace trace;
  const detail::Values operands = trace.valuesOf({tensor({5.0, 7.0}), tensor({1.0, 2.0})});
  gyre_value first = 0;
  EXPECT_EQ(gyre_apply(trace.graph(), "test.butterfly", 2, operands.data(), nullptr, &first),
            GYRE_ERROR_VALUE);
  EXPECT_NE(std::string(gyre_last_error()).find("test.butterfly: it gives several results"),
            std::string::npos);

  size_t count = 0;
  const gyre_value* results = nullptr;
  EXPECT_EQ(gyre_apply_all(trace.graph(), "add", 2, operands.data(), nullptr, nullptr, &results),
            GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_apply_all(trace.graph(), "add", 2, operands.data(), nullptr, &count, nullptr),
            GYRE_ERROR_VALUE);
  EXPECT_EQ(gyre_apply_all(trace.graph(), "test.butterfly", 1, operands.data(), nullptr, &count, &results),
            GYRE_ERROR_VALUE);
  ASSERT_EQ(gyre_apply_all(trace.graph(), "test.butterfly", 2, operands.data(), nullptr, &count, &results),
            GYRE_OK);
  ASSERT_EQ(count, 2U);
  // The last results may be the next operands.
  ASSERT_EQ(gyre_apply_all(trace.graph(), "test.compare", count, results, nullptr, &count, &results),
            GYRE_OK);
  const detail::Tensors found = trace.evaluate({results, results + count});
  ASSERT_EQ(found.size(), 3U);
  EXPECT_EQ(found[0].toVector(), (Numbers{24, 45}));
  EXPECT_EQ(found[1].toVector(), (Numbers{1.5, 1.8}));
  EXPECT_EQ(found[2].dtype(), DType::boolean);
}

// These are the calls that generated functions make.
TEST(ApiSeveralResults, CppGivesAnArrayOrAVector) {
  const sketch::TestOps ops;
  const auto [sum, difference] = detail::applyOpForArray<2>("test.butterfly", {tensor({5.0}), tensor({1.0})});
  EXPECT_EQ(sum.item(), 6);
  EXPECT_EQ(difference.item(), 4);
  const std::vector<Tensor> copies = detail::applyOpForList("test.copies", {10}, {{"n", std::optional(3)}});
  ASSERT_EQ(copies.size(), 3U);
  EXPECT_EQ(copies[2].item(), 12);
}

}  // namespace
}  // namespace gyre
