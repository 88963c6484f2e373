#include "base/lists.hpp"
#include "programs.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

/// In parts, so that several processes can share the compiling.
constexpr size_t kParts = 16;

class CudaConformance : public ::testing::TestWithParam<size_t> {};

TEST_P(CudaConformance, GivesTheReferenceResults) {
  const std::vector<conformance::Case>& cases = conformance::allCases();
  withDevice([&](const DevicePtr& device) {
    for (size_t index = cases.size() * GetParam() / kParts; index < cases.size() * (GetParam() + 1) / kParts;
         ++index) {
      SCOPED_TRACE(cases[index].name);
      EXPECT_EQ(conformance::failureOf(cases[index], device, conformance::Feed::knownSizes), "");
    }
  });
}

/// Computes a case on the one trip of a loop, where small ones become routines. Its inputs come twice and
/// trade places, so that no work is the same on every trip. The count comes last.
Values inALoop(const conformance::Case& row, Builder& builder, const Values& in) {
  const size_t count = row.inputs.size();
  Values state(in.begin(), in.end() - 1);
  for (const conformance::Array& output : row.outputs) {
    conformance::Array zeros = output;
    std::ranges::fill(zeros.values, 0.0);
    state.push_back(conformance::constantOf(builder, zeros));
  }
  const Values s = builder.beginFor(in.back(), state);
  const Values first = part(s, 1, count), second = part(s, 1 + count, count);
  return part(builder.end(joined(joined(second, first), row.recipe()(builder, first))), 2 * count);
}

TEST_P(CudaConformance, GivesThemInALoopToo) {
  // Each case is a kernel to compile, so only some are taken.
  constexpr size_t kStride = 8;
  const std::vector<conformance::Case>& cases = conformance::allCases();
  withDevice([&](const DevicePtr& device) {
    int taken = 0, refused = 0;
    for (size_t index = GetParam() * kStride; index < cases.size(); index += kParts * kStride) {
      const conformance::Case& row = cases[index];
      if (!row.error.empty() || row.inputs.empty()) continue;
      SCOPED_TRACE(row.name);
      const auto recipe = [&](Builder& builder, const Values& in) { return inALoop(row, builder, in); };
      const conformance::Arrays inputs = joined(joined(row.inputs, row.inputs), {integerArray(1)});
      const std::string failure = failureOf([&] {
        EXPECT_EQ(
            conformance::difference(conformance::run(device, recipe, inputs), row.outputs, row.tolerance),
            "");
      });
      // Some cases cannot be put in a loop: their inputs set sizes, say.
      EXPECT_EQ(failure, failureOf([&] { conformance::run(makeCpuDevice(), recipe, inputs); }));
      ++taken;
      refused += failure != "no error";
    }
    EXPECT_LT(4 * refused, taken);
  });
}

INSTANTIATE_TEST_SUITE_P(Part, CudaConformance, ::testing::Range<size_t>(0, kParts));

}  // namespace
}  // namespace gyre::core::cuda::testing
