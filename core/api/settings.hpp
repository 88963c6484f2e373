#pragma once

#include <map>
#include <vector>

#include "api/boundary.hpp"
#include "graph/attrs.hpp"

/// They belong to no graph, so their values are checked only where they are used.
struct gyre_settings {
  struct Entry {
    double number = 0;
    gyre_value value = 0;
  };
  struct Setting {
    gyre::core::Attr::Kind kind;
    std::vector<Entry> entries;
    std::string text;
  };

  std::map<std::string, Setting, std::less<>> byName;
};
