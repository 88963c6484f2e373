#include <array>

#include "plan/plan.hpp"

namespace gyre::core {
namespace {

std::string describe(const Address& address) {
  return text("%", address.slot, address.offset == 0 ? "" : text("+", address.offset));
}

template <class T, class Describe>
std::string list(const std::vector<T>& items, const Describe& describeOne) {
  std::string result;
  for (const T& item : items) result += text(result.empty() ? "" : ", ", describeOne(item));
  return result;
}

std::string list(const std::vector<Address>& addresses) {
  return list(addresses, [](const Address& address) { return describe(address); });
}

/// The line of each kind of step.
struct StepDescriber {
  std::string ops;

  std::string operator()(const Task& task) const {
    return text(list(task.outputs), task.outputs.empty() ? "" : " = ", descriptionOf(task.work), " (",
                list(task.inputs), ")", task.lanes ? text(" on ", describe(*task.lanes), " lanes") : "",
                "  # ", ops);
  }
  std::string operator()(const LoopBegin& begin) const {
    return text(ops, begin.bounded ? ": up to " : ": if ", describe(begin.limit),
                begin.bounded ? " trips" : " > 0",
                begin.go ? text(", again while ", describe(*begin.go)) : "",
                begin.counter ? text(", counting in ", describe(*begin.counter)) : "");
  }
  std::string operator()(const LoopEnd& /*end*/) const { return text("end of ", ops); }
  std::string operator()(const Jump& jump) const {
    return text("go to ", jump.target, jump.unless ? text(" unless ", describe(*jump.unless)) : "", "  # ",
                ops);
  }
  std::string operator()(const SkipIfSame& skip) const {
    return text("go to ", skip.target, " if done before", skip.keys.empty() ? "" : " with the same ",
                list(skip.keys));
  }
  std::string operator()(const Swap& swap) const { return text("swap %", swap.first, ", %", swap.second); }
};

std::string describeStep(const Step& step) {
  return std::visit(StepDescriber{list(step.ops, [](const char* op) { return op; })}, step.action);
}

}  // namespace

std::string explain(const Plan& plan, const std::vector<std::string>& notes) {
  std::string result = text("plan: ", plan.steps.size(), " steps, an arena of ", plan.arenaBytes, " bytes\n");
  for (const Port& input : plan.inputs)
    result += text("input ", describe(input.address), ": ", input.type, "\n");
  for (const VariableUse& variable : plan.variables) {
    constexpr std::array kUses{"read", "written by rows", "written"};
    result += text("variable %", variable.slot, ": ", kUses[static_cast<size_t>(variable.kind)], "\n");
  }
  const size_t width = text(plan.steps.size()).size();
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    const std::string number = text(index);
    const bool hasNote = index < notes.size() && !notes[index].empty();
    result += text(std::string(width - number.size(), ' '), number,
                   std::string(2 + 2 * static_cast<size_t>(step.loopDepth), ' '), describeStep(step),
                   hasNote ? text("  [", notes[index], "]") : "", "\n");
  }
  for (const Port& output : plan.outputs) {
    result += text("output ", describe(output.address), ": ", output.tapes ? "collected rows of " : "",
                   output.type, "\n");
  }
  return result;
}

}  // namespace gyre::core
