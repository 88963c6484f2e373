// Shared by the tests of the readers.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "base/tensor.hpp"

namespace gyre::core::io_test {

using Numbers = std::vector<std::complex<double>>;

inline Numbers numbersOf(const TensorView& tensor) {
  Numbers numbers;
  for (int64_t index = 0; index < tensor.type.elements(); ++index) numbers.push_back(tensor.at(index));
  return numbers;
}

inline testing::AssertionResult refuses(FunctionRef<void()> work, ErrorCode code, std::string_view words) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << nameOf(error.code()) << " error: " << error.what();
  }
  return testing::AssertionFailure() << "no error; expected one with \"" << words << '"';
}

}  // namespace gyre::core::io_test
