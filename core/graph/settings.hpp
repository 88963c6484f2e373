#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

/// Holds a call against what its op takes: the number of operands, its settings and their kinds, its data and
/// its variable. Calls come from bindings and files, so nothing about them is trusted.
void checkForm(const Call& call);

/// Whether the values in this setting must be known before the run.
bool isSizeSetting(const Op& op, std::string_view name);

}  // namespace gyre::core
