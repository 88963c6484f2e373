// Runs hand-built tasks on a device, with no planner and no executor.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstring>
#include <vector>

#include "cpu/cpu_device.hpp"

namespace gyre::core::testing {

/// Lets tests that are written for any device run on the one that their binary is about.
std::shared_ptr<const Device> deviceUnderTest();
void setDeviceUnderTest(std::shared_ptr<const Device> (*make)());

/// A plan in which every buffer is both an input and an output.
class Workbench {
 public:
  explicit Workbench(std::shared_ptr<const Device> device = deviceUnderTest()) : device_(std::move(device)) {}

  template <class T>
  Address buffer(const std::vector<T>& values) {
    return bytes(values.data(), values.size() * sizeof(T));
  }
  Address integer(int32_t value) { return buffer(std::vector{value}); }
  void add(Work work, std::vector<Address> inputs, std::vector<Address> outputs,
           std::optional<Address> lanes = {});

  /// Starts, launches every task in order, and finishes.
  void run(const std::vector<VariableBinding>& variables = {});
  /// The message of the error that `run` raises, after its code.
  std::string failure();

  template <class T>
  std::vector<T> read(Address address) {
    const auto* data = reinterpret_cast<const T*>(session->output(address.slot).data);
    return {data, data + plan.slots[address.slot].bytes / sizeof(T)};
  }

  Plan plan;
  std::vector<std::string> printed;

 private:
  Address bytes(const void* data, size_t size);

  std::shared_ptr<const Device> device_;
  std::vector<std::vector<std::byte>> contents_;
  std::unique_ptr<const Executable> executable_;

 public:
  std::unique_ptr<Session> session;
};

/// Takes tasks last to first and on changing workers, so that a result that depends on either shows.
class ShuffledWorkers final : public Workers {
 public:
  size_t count() const override { return 3; }
  void run(size_t tasks, FunctionRef<void(size_t, size_t)> task) override {
    for (size_t index = tasks; index-- > 0;) task(index, (index + 2) % 3);
    parallelRuns += tasks > 1;
  }
  int parallelRuns = 0;
};

/// Repeatable numbers in [-1, 1).
std::vector<double> randomNumbers(size_t count, uint32_t seed);

using Numbers = std::vector<std::complex<double>>;
/// Numbers that `dtype` holds exactly; small whole ones for an integer type.
Numbers randomElements(DType dtype, int64_t count, uint32_t seed);
std::vector<std::byte> pack(DType dtype, const Numbers& numbers);
Numbers unpack(DType dtype, const std::vector<std::byte>& bytes);
/// NaN if any difference is.
double largestDifference(const Numbers& actual, const Numbers& expected);
/// Row-major, by three plain loops.
Numbers referenceProduct(const MatmulWork& shape, const std::complex<double>* a,
                         const std::complex<double>* b);

}  // namespace gyre::core::testing
