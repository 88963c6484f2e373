// Generated functions in the module's own table, where C++ calls them like any other.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "jit/functions.hpp"

namespace gyre::core::jit {

/// Owns a slot of the table.
class InstalledFunction {
 public:
  /// Modules with the same bytes share one function. Null if the host refuses to compile it, or if there are
  /// too many already.
  static std::shared_ptr<const InstalledFunction> of(std::string module);
  static size_t count() { return installed().size(); }

  using Registry = std::map<std::string, std::weak_ptr<const InstalledFunction>>;

  InstalledFunction(Registry::iterator entry, uintptr_t slot) : entry_(entry), slot_(slot) {}
  InstalledFunction(const InstalledFunction&) = delete;
  InstalledFunction& operator=(const InstalledFunction&) = delete;
  ~InstalledFunction();

  KernelFunction function() const { return reinterpret_cast<KernelFunction>(slot_); }

 private:
  static Registry& installed();

  Registry::iterator entry_;
  uintptr_t slot_;
};

}  // namespace gyre::core::jit
