#include "conformance_cases.hpp"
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

INSTANTIATE_TEST_SUITE_P(Part, CudaConformance, ::testing::Range<size_t>(0, kParts));

}  // namespace
}  // namespace gyre::core::cuda::testing
