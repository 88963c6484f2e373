// Work that has no output.
#pragma once

#include "work/kind.hpp"

namespace gyre::core {

/// A bool input, and perhaps a second of the same shape. At the first false entry the run fails with
/// `message`, followed by that entry of the second input. `elements` is a multiple of `leading`.
struct CheckWork {
  ErrorCode code = ErrorCode::assert;
  std::string message;
  int64_t leading = 1, elements = 1;
  std::optional<DType> shown;  ///< the type of the second input, if there is one
  std::string ending;          ///< follows that entry

  std::optional<int64_t> leadingSize() const { return leading; }
  double elementCost() const { return kMoveCost; }
  std::string description() const { return "check"; }
};

/// Input 0 is unused. Each other input holds `lines` tensors of its type. `lines` is a multiple of `leading`.
struct PrintWork {
  std::string label;
  std::vector<Type> types;
  int64_t leading = 1, lines = 1;

  std::optional<int64_t> leadingSize() const { return leading; }
  double elementCost() const { return kPrintedElementCost; }
  std::string description() const { return "print"; }
};

}  // namespace gyre::core
