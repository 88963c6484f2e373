// The settings of an op: one description serves the bindings, the rules and the file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/type.hpp"
#include "graph/value.hpp"

namespace gyre::core {

struct Attr {
  enum class Kind : uint8_t { scalar, list, text };
  /// A number, or a value of the graph. By the time a rule reads a size it is a number, NaN if it is open.
  struct Entry {
    double number = 0;
    Value value;
  };

  std::string name;
  Kind kind = Kind::scalar;
  std::vector<Entry> entries;  ///< one for a scalar
  std::string text;            ///< types are given by name
};

/// The readers do not check kinds: the Builder has held a public op's settings against its parameters.
/// A scalar reads as a list of one.
class Attrs {
 public:
  Attrs& set(Attr attr);
  Attrs& setNumber(std::string_view name, double number);
  Attrs& setInteger(std::string_view name, int64_t number) { return setSize(name, number); }
  Attrs& setFlag(std::string_view name, bool flag) { return setNumber(name, flag ? 1 : 0); }
  Attrs& setSize(std::string_view name, Size size);
  Attrs& setShape(std::string_view name, const Shape& shape);
  Attrs& setIntegers(std::string_view name, const std::vector<int>& numbers);
  Attrs& setText(std::string_view name, std::string_view text);
  Attrs& setDType(std::string_view name, DType dtype) { return setText(name, nameOf(dtype)); }
  Attrs& setValue(std::string_view name, Value value);

  const Attr* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  double number(std::string_view name, double fallback = 0) const;
  int integer(std::string_view name, int fallback = 0) const;
  bool flag(std::string_view name, bool fallback = false) const;
  Size size(std::string_view name, Size fallback = 0) const;
  Shape shape(std::string_view name) const;
  std::vector<int> integers(std::string_view name) const;
  std::string_view text(std::string_view name, std::string_view fallback = {}) const;
  DType dtype(std::string_view name, DType fallback = DType::float64) const;

  /// Sorted by name.
  const std::vector<Attr>& all() const;
  /// The graph values among the entries, in order.
  Values values() const;
  /// Puts `values` in the places of `values()`.
  void replaceValues(const Value* values);

  size_t hash() const;
  /// Numbers are compared by their bits.
  bool operator==(const Attrs& other) const;

 private:
  std::vector<Attr>& forWriting();

  /// Copies share it until one is changed, as every pass copies the settings of every node. Null if empty.
  std::shared_ptr<std::vector<Attr>> attrs_;
  /// No lowered node's settings do, and asking for its uses then need not read them.
  bool mayHoldValues_ = false;
};

}  // namespace gyre::core
