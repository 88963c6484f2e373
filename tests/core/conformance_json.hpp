// Just enough JSON to read the conformance cases: no escapes in strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gyre::conformance {

struct Json {
  enum class Kind : uint8_t { null, boolean, number, text, list, object };

  Kind kind = Kind::null;
  double number = 0;  ///< 0 or 1 for a boolean
  std::string text;
  std::vector<Json> items;        ///< of a list, or the values of an object
  std::vector<std::string> keys;  ///< of an object

  bool has(std::string_view key) const { return (*this)[key].kind != Kind::null; }
  /// Null if there is no such key.
  const Json& operator[](std::string_view key) const;
};

/// Throws std::runtime_error if the text is not one value.
Json parseJson(const std::string& text);

}  // namespace gyre::conformance
