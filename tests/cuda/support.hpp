#pragma once

#include <functional>

#include "cpu_harness.hpp"
#include "cuda/backend.hpp"
#include "stand_in/machine.hpp"

namespace gyre::core::cuda::testing {

using namespace core::testing;
using DevicePtr = std::shared_ptr<const Device>;

/// Whether this run is on real hardware.
inline bool onGpu = false;

/// For the stand-in, or for the GPU if this run is on one.
Options testOptions();
/// With these, small loops take the way of large ones: routines, in graphs.
Options withoutBlocks();
/// With these no code is generated for loops: they are graphs of plain kernels.
Options withoutRoutines();

/// Calls `body` with a device. For the stand-in it is first rehearsed on the CPU, so that all its kernels are
/// known and can be compiled together; `body` must pass there too.
void withDevice(const std::function<void(const DevicePtr&)>& body, const Options& options = testOptions());

/// NVRTC for sm_90. It fails if ptxas spills a register.
Compiler compilerThatRefusesSpills();

/// The code and message of the error that `body` raises, or `no error`.
std::string failureOf(const std::function<void()>& body);

/// For tests that steer or watch the stand-in. It puts it back as it was, and checks that nothing has leaked.
class OnStandIn : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  stand_in::Machine& machine = stand_in::machine();
};

}  // namespace gyre::core::cuda::testing
