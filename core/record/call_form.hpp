#pragma once

#include "graph/graph.hpp"

namespace gyre::core {

/// Anything that a recorded graph can hold, by name; null if there is none.
const Op* findRecordedOp(std::string_view name);

/// Holds a call against what its op takes: the number of operands, its settings and their kinds, its data and
/// its variable. Calls come from bindings and files, so nothing about them is trusted.
void checkForm(const Call& call);

/// Whether the values in this setting must be known before the run.
bool isSizeSetting(const Op& op, std::string_view name);

}  // namespace gyre::core
