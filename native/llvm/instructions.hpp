// The spelling of LLVM's instructions.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/function_ref.hpp"

namespace gyre::core::llvm {

/// A value, and its type.
struct Operand {
  std::string type, name;
};
inline std::string describe(const Operand& operand) { return operand.type + ' ' + operand.name; }

inline std::string vectorOf(const std::string& element, int32_t width) {
  return width == 1 ? element : text("<", width, " x ", element, ">");
}

/// A vector constant, or a scalar.
inline Operand listOf(const std::string& element, const std::vector<std::string>& values) {
  if (values.size() == 1) return {element, values[0]};
  std::string list;
  for (const std::string& value : values)
    list.append(list.empty() ? "<" : ", ").append(element).append(" ").append(value);
  return {vectorOf(element, static_cast<int32_t>(values.size())), list + ">"};
}

inline Operand splatOf(const std::string& element, const std::string& value, int32_t width) {
  return listOf(element, std::vector(static_cast<size_t>(width), value));
}

/// Appends to the text of a function, and names each result.
class Instructions {
 public:
  Instructions(std::string& text, std::set<std::string>& declarations)
      : text_(text), declarations_(declarations) {}

  template <class... Pieces>
  void line(const Pieces&... pieces) {
    text_.append(text(pieces...)).push_back('\n');
  }
  template <class... Pieces>
  Operand make(std::string type, const Pieces&... pieces) {
    Operand result{std::move(type), "%v" + std::to_string(names_++)};
    line(result.name, " = ", pieces...);
    return result;
  }
  Operand convert(const char* instruction, const Operand& a, const std::string& type) {
    return a.type == type ? a : make(type, instruction, " ", a, " to ", type);
  }
  Operand select(const Operand& condition, const Operand& a, const Operand& b) {
    return make(a.type, "select ", condition, ", ", a, ", ", b, ", !unpredictable !1");
  }
  Operand selectRarely(const Operand& condition, const Operand& a, const Operand& b) {
    return make(a.type, "select ", condition, ", ", a, ", ", b, ", !prof !0");
  }
  Operand compare(const std::string& predicate, const Operand& a, const Operand& b, int32_t width) {
    return make(vectorOf("i1", width), predicate, " ", a, ", ", b.name);
  }
  Operand callIntrinsic(const std::string& name, const std::string& type,
                        const std::vector<Operand>& arguments) {
    std::string types, list;
    for (const Operand& argument : arguments) {
      types += (types.empty() ? "" : ", ") + argument.type;
      list += (list.empty() ? "" : ", ") + describe(argument);
    }
    declarations_.insert(text("declare ", type, " @llvm.", name, "(", types, ")\n"));
    return make(type, "call ", type, " @llvm.", name, "(", list, ")");
  }

  /// `b` may be empty. A negative choice leaves that element undefined.
  Operand shuffle(const Operand& a, const Operand& b, const std::string& element, int32_t width,
                  FunctionRef<int32_t(int32_t)> choose) {
    std::vector<std::string> mask;
    for (int32_t place = 0; place < width; ++place)
      mask.push_back(choose(place) < 0 ? "poison" : std::to_string(choose(place)));
    return make(vectorOf(element, width), "shufflevector ", a, ", ", a.type, " ",
                b.name.empty() ? "poison" : b.name, ", ", listOf("i32", mask));
  }
  Operand resize(const Operand& vector, const std::string& element, int32_t from, int32_t to) {
    return from == to
               ? vector
               : shuffle(vector, {}, element, to, [&](int32_t place) { return place < from ? place : -1; });
  }

 private:
  std::string& text_;
  std::set<std::string>& declarations_;
  size_t names_ = 0;
};

}  // namespace gyre::core::llvm
