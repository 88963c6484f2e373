// The builder's calls that look back over a value's history.
#pragma once

#include "record/recorder.hpp"

namespace gyre::core {

/// Copies here whatever the targets rest on that reads a variable or uses a replaced value, with fresh reads.
Values recompute(Recorder& recorder, const Values& targets, const std::vector<Replacement>& replacements);

/// As Builder::gradientOfLoss.
Values gradientOfLoss(Recorder& recorder, std::string_view op, Value loss, const Values& xs);
Values gradients(Recorder& recorder, Value loss, const std::vector<Source>& xs, const Paths& paths);

}  // namespace gyre::core
