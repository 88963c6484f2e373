// Functions that JavaScript calls through Embind. Binding them all, or Embind's classes, would take a tenth
// of the start-up, so each is bound on its first use and objects cross as their addresses.
#pragma once

#include <emscripten/bind.h>

#include <span>

#include "bridge.hpp"

namespace gyre::core::wasm {

template <class T>
T& objectAt(uintptr_t address) {
  return *reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): JavaScript held it
}

/// JavaScript then owns the object, until it passes the address to `destroy`.
template <class T>
uintptr_t handOver(std::unique_ptr<T> object) {
  return reinterpret_cast<uintptr_t>(object.release());
}

template <class T>
void destroy(T& object) {
  delete &object;
}

/// How an argument crosses: a mutable reference as an address, and anything else as it is.
template <class T>
struct Argument {
  using Wire = T;
  static T from(T wire) { return wire; }
};

template <class T>
requires(!std::is_const_v<T>) struct Argument<T&> {
  using Wire = uintptr_t;
  static T& from(uintptr_t address) { return objectAt<T>(address); }
};

template <auto Entry>
struct Bound;

template <class Result, class... Args, Result (*Entry)(Args...)>
struct Bound<Entry> {
  static Result call(typename Argument<Args>::Wire... args) {
    return attempt([&] { return Entry(Argument<Args>::from(args)...); });
  }
  static void bind(const char* name) { emscripten::function(name, &call); }
};

struct Binding {
  const char* name;  ///< `Class.method` if its first argument is the object
  void (*bind)(const char* name);
};

template <auto Entry>
constexpr Binding binding(const char* name) {
  return {name, &Bound<Entry>::bind};
}

using Bindings = std::span<const Binding>;

Bindings builderBindings();
Bindings callableBindings();
Bindings executionBindings();

}  // namespace gyre::core::wasm
