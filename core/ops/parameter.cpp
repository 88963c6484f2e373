#include "ops/parameter.hpp"

#include <array>

namespace gyre::core {

const Parameter* findSetting(std::span<const Parameter> parameters, std::string_view name) {
  for (const Parameter& parameter : parameters) {
    if (!parameter.isOperand() && name == parameter.name) return &parameter;
  }
  return nullptr;
}

const char* nameOf(Parameter::Kind kind) {
  constexpr std::array kNames{"operand", "operands", "tensor", "textOrTensor", "size",  "sizes",  "scalar",
                              "integer", "integers", "flag",   "text",         "dtype", "tensors"};
  static_assert(kNames.size() == static_cast<size_t>(Parameter::Kind::tensors) + 1);
  return kNames[static_cast<size_t>(kind)];
}

const char* nameOf(Parameter::Use use) {
  constexpr std::array kNames{"required", "optional", "option"};
  static_assert(kNames.size() == static_cast<size_t>(Parameter::Use::option) + 1);
  return kNames[static_cast<size_t>(use)];
}

const char* nameOf(Parameter::Typing typing) {
  constexpr std::array kNames{"usual", "list",  "pairs",   "needed", "rest",     "twoLists", "numbered",
                              "count", "index", "ofIndex", "window", "ofWindow", "orText"};
  static_assert(kNames.size() == static_cast<size_t>(Parameter::Typing::orText) + 1);
  return kNames[static_cast<size_t>(typing)];
}

}  // namespace gyre::core
