// All that the core asks of a back end for generated code.
#pragma once

#include <memory>
#include <vector>

#include "base/error.hpp"
#include "code/frame.hpp"

namespace gyre::core::code {

/// The routines of one plan, ready to run. Runs may share it.
class Module {
 public:
  virtual ~Module() = default;
  virtual int32_t run(size_t routine, Frame& frame, ptrdiff_t first, ptrdiff_t last) const = 0;
};

/// The compiler is missing, or would not take the code. The program is then planned without it.
class Refusal : public Error {
 public:
  explicit Refusal(const std::string& reason) : Error(ErrorCode::device, reason) {}
};

class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Cheap: it loads nothing.
  virtual Target target() const = 0;
  /// The routines are linked and expanded. It may throw a Refusal.
  virtual std::shared_ptr<const Module> compile(const std::vector<Routine>& routines) const = 0;
  /// The most budget that one call of a routine may take, as some engines optimise only between calls.
  virtual int32_t longestCall() const { return INT32_MAX / 2; }
};

}  // namespace gyre::core::code
