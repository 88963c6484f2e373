#pragma once

#include <cstddef>

namespace gyre::sketch {

/// While it lives, the table has these ops. Their operands are float64 and of one shape.
///   test.butterfly(a, b)  gives a + b and a - b, from a linear primitive
///   test.compare(a, b)    gives a * b, a / b and a < b, from one that is not linear
///   test.copies(x, n)     gives x, x + 1, ..., n of them, and has no primitive of its own
class TestOps {
 public:
  TestOps();
  ~TestOps();
  TestOps(const TestOps&) = delete;
  TestOps& operator=(const TestOps&) = delete;

 private:
  size_t opsBefore_;
};

}  // namespace gyre::sketch
