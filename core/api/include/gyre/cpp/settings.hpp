// Handing settings, and ops, to the C interface.
#pragma once

#include <algorithm>
#include <array>

#include "gyre/cpp/options.hpp"
#include "gyre/cpp/trace.hpp"

namespace gyre::detail {

/// One named setting. If it was left out, it holds nothing.
class Setting {
 public:
  Setting(const char* name, const Tensor& value) : name_(name) {
    if (value.hasValue()) value_ = value;
  }
  Setting(const char* name, const Shape& shape) : name_(name), value_(shape.sizes) {
    if (shape.isLone && shape.sizes.size() == 1) value_ = shape.sizes[0];
  }
  Setting(const char* name, const Axes& axes) : name_(name) {
    if (axes.list) value_ = Tensors(axes.list->begin(), axes.list->end());
    if (axes.isLone && axes.list && axes.list->size() == 1) value_ = Tensor(axes.list->front());
  }
  Setting(const char* name, const std::string& text) : name_(name) {
    if (!text.empty()) value_ = text;
  }
  Setting(const char* name, const Window& window)
      : Setting(window.samples.hasValue() ? Setting(name, window.samples) : Setting(name, window.name)) {}
  template <class T>
  Setting(const char* name, const TextOr<T>& either)
      : Setting(either.text.empty() ? Setting(name, either.value) : Setting(name, either.text)) {}
  Setting(const char* name, const std::optional<DType>& dtype) : name_(name) {
    if (dtype) value_ = std::string(nameOf(*dtype));
  }
  template <std::integral T>
  Setting(const char* name, const std::optional<T>& number) : name_(name) {
    if (number) value_ = Tensor(static_cast<double>(*number));
  }

  void addTo(gyre_settings* settings, const Trace& trace) const {
    if (const auto* text = std::get_if<std::string>(&value_)) {
      check(gyre_settings_set_text(settings, name_, text->c_str()));
    } else if (const auto* tensor = std::get_if<Tensor>(&value_)) {
      const auto* number = TensorAccess::as<double>(*tensor);
      check(number != nullptr ? gyre_settings_set_number(settings, name_, *number)
                              : gyre_settings_set_value(settings, name_, trace.valueOf(*tensor)));
    } else if (const auto* list = std::get_if<Tensors>(&value_)) {
      std::vector<double> numbers;
      Values values;
      for (const Tensor& entry : *list) {
        const auto* number = TensorAccess::as<double>(entry);
        numbers.push_back(number != nullptr ? *number : 0);
        values.push_back(number != nullptr ? 0 : trace.valueOf(entry));
      }
      check(gyre_settings_set_list(settings, name_, list->size(), numbers.data(), values.data()));
    }
  }

 private:
  const char* name_;
  std::variant<std::monostate, std::string, Tensor, Tensors> value_;
};

/// A list of sizes that may be left out.
inline Setting unlessEmpty(const char* name, const Shape& shape) {
  return shape.sizes.empty() ? Setting(name, Tensor()) : Setting(name, shape);
}

inline Setting unlessEmpty(const char* name, const TextOr<Shape>& either) {
  return either.text.empty() ? unlessEmpty(name, either.value) : Setting(name, either.text);
}

inline Owned<gyre_settings> makeSettings(const Trace& trace, std::initializer_list<Setting> list) {
  Owned<gyre_settings> settings = create<gyre_settings>(gyre_settings_create);
  for (const Setting& setting : list) setting.addTo(settings.get(), trace);
  return settings;
}

inline Tensors inTurn(Tensors first, const Tensors& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Tensors applyOpForList(const char* op, const Tensors& operands,
                              std::initializer_list<Setting> settings = {}) {
  return recordOrRun([&](const Trace& trace) {
    const Values values = trace.valuesOf(operands);
    size_t count = 0;
    const auto* results =
        fetch<const gyre_value*>(gyre_apply_all, trace.graph(), op, values.size(), values.data(),
                                 makeSettings(trace, settings).get(), &count);
    return Values(results, results + count);
  });
}

inline Tensor applyOp(const char* op, const Tensors& operands, std::initializer_list<Setting> settings = {}) {
  return applyOpForList(op, operands, settings)[0];
}

inline Results applyOpForResults(const char* op, const Tensors& operands,
                                 std::initializer_list<Setting> settings) {
  return {applyOpForList(op, operands, settings)};
}

/// The core holds an op to the number of results that its declaration has.
template <size_t kCount>
std::array<Tensor, kCount> applyOpForArray(const char* op, const Tensors& operands,
                                           std::initializer_list<Setting> settings = {}) {
  std::array<Tensor, kCount> results;
  std::copy_n(applyOpForList(op, operands, settings).begin(), kCount, results.begin());
  return results;
}

}  // namespace gyre::detail
