// Changes a graph file as a program rather than as bytes, few of whose changes would get past the loader.
#pragma once

#include <array>
#include <cmath>
#include <random>

#include "graph/value.hpp"
#include "gyre_generated.h"
#include "ops/table.hpp"

namespace gyre::core {

class GraphMutator {
 public:
  GraphMutator(schema::FileT& file, unsigned seed) : file_(file), random_(seed) {}

  void mutate() {
    if (file_.regions.empty()) return;
    walk(0);
    const size_t choice = below(10);
    if (choice < 3) return insertOp();
    if (choice < 5) return changeSetting();
    if (choice < 7) return changeType();
    if (choice < 9) return redirectUse();
    if (!file_.output_names.empty()) file_.output_names[0] = std::to_string(below(10));
  }

 private:
  /// A reference to a value, and the place before it where a node could go.
  struct Use {
    uint32_t* value;
    schema::RegionT* region;
    size_t place;
    uint32_t defined;  ///< how many values come before that place
  };

  static constexpr std::array kEdges{-1.0,   -2.0,    0.5,        8.0,    17.0,    65.0,   257.0,  1009.0,
                                     4096.0, 65536.0, 0x1p31 - 1, 0x1p31, -0x1p31, 0x1p32, 0x1p63, HUGE_VAL};
  static constexpr std::array kTypeNames{"bool",    "int32",     "uint32",    "float32",
                                         "float64", "complex64", "complex128"};
  static constexpr std::array kWords{"ortho", "forward", "hann", "rect", "reflect",
                                     "edge",  "wrap",    "same", "valid"};

  size_t below(size_t count) { return random_() % count; }

  template <class List>
  auto& pick(List& list) {
    return list[below(list.size())];
  }

  double number() { return below(4) == 0 ? pick(kEdges) : static_cast<double>(below(5)); }

  /// Recent values are the likeliest to be in scope.
  uint32_t valueBefore(uint32_t defined) {
    return defined == 0 ? 0 : defined - 1 - below(below(2) == 0 ? defined : std::min(defined, 4U));
  }

  void walk(uint32_t index) {
    if (index != nextRegion_ || index >= file_.regions.size()) return;
    ++nextRegion_;
    schema::RegionT& region = *file_.regions[index];
    defined_ += region.param_count;
    for (size_t place = 0; place < region.nodes.size(); ++place) {
      schema::NodeT& node = *region.nodes[place];
      nodes_.push_back(&node);
      for (uint32_t& value : node.operands) uses_.push_back({&value, &region, place, defined_});
      for (const auto& setting : node.settings) {
        for (uint32_t& value : setting->values) {
          if (value != Value::kNone) uses_.push_back({&value, &region, place, defined_});
        }
      }
      for (const uint32_t inner : node.regions) walk(inner);
      defined_ += node.output_count;
    }
    for (uint32_t& value : region.results) uses_.push_back({&value, &region, region.nodes.size(), defined_});
  }

  std::unique_ptr<schema::SettingT> settingFor(const Parameter& parameter, uint32_t defined) {
    using Kind = Parameter::Kind;
    auto setting = std::make_unique<schema::SettingT>();
    setting->name = parameter.name;
    const Kind kind = parameter.kind;
    const bool mayBeText = kind == Kind::textOrTensor || parameter.typing == Parameter::Typing::orText;
    if (kind == Kind::dtype || kind == Kind::text || (mayBeText && below(2) == 0)) {
      setting->kind = schema::SettingKind::Text;
      const char* word = parameter.choices.empty() || below(8) == 0 ? pick(kWords) : pick(parameter.choices);
      setting->text = kind == Kind::dtype ? pick(kTypeNames) : word;
    } else if (kind == Kind::sizes || kind == Kind::integers || kind == Kind::tensors) {
      setting->kind = schema::SettingKind::List;
      for (size_t count = below(5); count > 0; --count) setting->numbers.push_back(number());
    } else {
      setting->numbers = {kind == Kind::flag ? static_cast<double>(below(2)) : number()};
      if (kind == Kind::textOrTensor || below(8) == 0) setting->values = {valueBefore(defined)};
    }
    return setting;
  }

  /// Puts a public op between a value and one of its uses.
  void insertOp() {
    if (uses_.empty()) return;
    const Use& use = pick(uses_);
    const Composite& op = pick(opTable().composites);
    auto node = std::make_unique<schema::NodeT>();
    node->op = op.name;
    for (const Parameter& parameter : op.parameters) {
      const bool isList = parameter.kind == Parameter::Kind::operands;
      if (isList || parameter.kind == Parameter::Kind::operand) {
        for (size_t count = isList ? 1 + below(3) : 1; count > 0; --count) {
          node->operands.push_back(below(3) == 0 ? valueBefore(use.defined) : *use.value);
        }
      } else if (parameter.use == Parameter::Use::required || below(3) == 0) {
        node->settings.push_back(settingFor(parameter, use.defined));
      }
    }
    for (const Use& other : uses_) *other.value += *other.value >= use.defined ? 1 : 0;
    *use.value = use.defined;
    use.region->nodes.insert(use.region->nodes.begin() + static_cast<ptrdiff_t>(use.place), std::move(node));
  }

  void redirectUse() {
    if (uses_.empty()) return;
    const Use& use = pick(uses_);
    *use.value = valueBefore(use.defined);
  }

  void changeSetting() {
    if (nodes_.empty()) return;
    schema::NodeT& node = *pick(nodes_);
    if (!node.settings.empty() && below(2) == 0) {
      std::vector<double>& numbers = pick(node.settings)->numbers;
      if (!numbers.empty()) pick(numbers) = number();
    } else if (const Composite* op = findComposite(node.op); op != nullptr && !op->parameters.empty()) {
      node.settings.push_back(settingFor(pick(op->parameters), defined_));
    } else if (!node.regions.empty()) {
      node.settings.push_back(settingFor({"checkpoints", Parameter::Kind::integer}, defined_));
    }
  }

  void changeType() {
    if (file_.inputs.empty()) return;
    schema::TypeT& type = *pick(file_.inputs)->type;
    if (below(3) == 0) {
      type.dtype = static_cast<schema::DType>(below(kTypeNames.size()));
      return;
    }
    if (below(2) == 0) type.shape.resize(below(4), 2);
    if (!type.shape.empty()) pick(type.shape) = static_cast<int64_t>(std::min(number(), 0x1p62));
  }

  schema::FileT& file_;
  std::mt19937 random_;
  std::vector<schema::NodeT*> nodes_;
  std::vector<Use> uses_;
  uint32_t defined_ = 0, nextRegion_ = 0;
};

}  // namespace gyre::core
