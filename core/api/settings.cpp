// Settings, and the table that says which of them each op takes.
#include "api/settings.hpp"

#include "ops/table.hpp"

using namespace gyre;
using namespace gyre::api;

namespace {

using Kind = core::Attr::Kind;

void set(gyre_settings* settings, const char* name, gyre_settings::Setting setting) {
  need(settings, "settings").byName.insert_or_assign(std::string(needText(name, "name")), std::move(setting));
}

const core::Composite& opAt(size_t index) {
  checkIndex(index, core::opTable().composites.size(), "ops");
  return core::opTable().composites[index];
}

}  // namespace

gyre_status gyre_settings_create(gyre_settings** settings) {
  return guarded(__func__, [&] {
    auto& result = need(settings, "settings");
    result = new gyre_settings;
  });
}

gyre_status gyre_settings_set_number(gyre_settings* settings, const char* name, double number) {
  return guarded(__func__, [&] { set(settings, name, {Kind::scalar, {{number, 0}}, {}}); });
}

gyre_status gyre_settings_set_text(gyre_settings* settings, const char* name, const char* text) {
  return guarded(__func__, [&] {
    set(settings, name, {Kind::text, {}, std::string(needText(text, "text"))});
  });
}

gyre_status gyre_settings_set_value(gyre_settings* settings, const char* name, gyre_value value) {
  return guarded(__func__, [&] {
    if (value == 0) refuse(ErrorCode::value, "value is null");
    set(settings, name, {Kind::scalar, {{0, value}}, {}});
  });
}

gyre_status gyre_settings_set_list(gyre_settings* settings, const char* name, size_t count,
                                   const double* numbers, const gyre_value* values) {
  return guarded(__func__, [&] {
    checkList(values != nullptr ? static_cast<const void*>(values) : numbers, count, "numbers");
    std::vector<gyre_settings::Entry> entries(count);
    for (size_t index = 0; index < count; ++index) {
      if (values != nullptr && values[index] != 0) {
        entries[index].value = values[index];
      } else {
        entries[index].number = needList(numbers, count, "numbers")[index];
      }
    }
    set(settings, name, {Kind::list, std::move(entries), {}});
  });
}

void gyre_settings_destroy(gyre_settings* settings) { delete settings; }

size_t gyre_op_count() {
  size_t count = 0;
  guarded(__func__, [&] { count = core::opTable().composites.size(); });
  return count;
}

gyre_status gyre_op_info(size_t op, const char** name, size_t* parameter_count) {
  return guarded(__func__, [&] {
    const core::Composite& composite = opAt(op);
    checkNotNull(name, "name");
    need(parameter_count, "parameter_count") = composite.parameters.size();
    *name = composite.name;
  });
}

gyre_status gyre_op_parameter(size_t op, size_t index, gyre_parameter* parameter) {
  return guarded(__func__, [&] {
    const std::vector<core::Parameter>& parameters = opAt(op).parameters;
    checkIndex(index, parameters.size(), "parameters");
    const core::Parameter& found = parameters[index];
    need(parameter, "parameter") = {found.name, nameOf(found.kind), nameOf(found.use)};
  });
}
