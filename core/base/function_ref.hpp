#pragma once

#include <type_traits>
#include <utility>

namespace gyre::core {

template <class Signature>
class FunctionRef;

/// A callback that is only borrowed for the length of a call, and so never allocates.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F, std::enable_if_t<std::is_invocable_r_v<Result, const F&, Args...>, int> = 0>
  FunctionRef(const F& function)  // NOLINT(google-explicit-constructor): lambdas are passed as they are
      : object_(&function), call_([](const void* object, Args... args) -> Result {
          return (*static_cast<const F*>(object))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

 private:
  const void* object_;
  Result (*call_)(const void*, Args...);
};

}  // namespace gyre::core
