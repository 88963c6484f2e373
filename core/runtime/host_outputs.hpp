#pragma once

#include "plan/plan.hpp"

namespace gyre::core {

/// The views that a session gives of its outputs, and the memory of those that are collected from tapes.
class HostOutputs {
 public:
  explicit HostOutputs(const Plan& plan);

  const TensorView& operator[](size_t index) const { return views_[index]; }
  void pointAt(size_t index, const std::byte* data) { views_[index].data = data; }
  /// Gives a collected output this many rows for each tape.
  void setRows(size_t index, int64_t length);
  /// The same, and says where to write them.
  std::byte* reserveRows(size_t index, int64_t length);

 private:
  const Plan& plan_;
  std::vector<TensorView> views_;
  std::vector<Buffer> collected_;
};

}  // namespace gyre::core
