#include <array>

#include "plan/plan.hpp"

namespace gyre::core {
namespace {

constexpr std::array kWorkNames{"kernel",     "fft",       "copy",       "iota",     "gather",
                                "scatter",    "matmul",    "solve",      "cholesky", "cumsum",
                                "argExtreme", "argsort",   "overlapAdd", "check",    "print",
                                "newTapes",   "addToTape", "readTape",   "partition"};
static_assert(kWorkNames.size() == std::variant_size_v<Work>);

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

std::string describeKernel(const Kernel& kernel) {
  const char* kind =
      kernel.isLoop ? "loop kernel" : (kernel.reducedEnd > kernel.reducedBegin ? "reduction" : "kernel");
  return text(kind, " ", Shape::of(kernel.shape));
}

std::string describeTransform(const fft::Problem& problem) {
  constexpr std::array kNames{"fft", "ifft", "rfft", "irfft"};
  const DType real = problem.doublePrecision ? DType::float64 : DType::float32;
  const bool isReal = problem.kind == fft::Kind::realForward || problem.kind == fft::Kind::realInverse;
  return text(kNames[static_cast<size_t>(problem.kind)], " ",
              Type{isReal ? real : complexOf(real), Shape::of(problem.shape)}, " over axes ",
              Shape(problem.axes.begin(), problem.axes.end()));
}

std::string describeStep(const Step& step) {
  const std::string ops = list(step.ops, [](const char* op) { return op; });
  if (const auto* task = std::get_if<Task>(&step.action)) {
    return text(list(task->outputs), task->outputs.empty() ? "" : " = ", describe(*task), " (",
                list(task->inputs), ")", task->lanes ? text(" on ", describe(*task->lanes), " lanes") : "",
                "  # ", ops);
  }
  if (const auto* begin = std::get_if<LoopBegin>(&step.action)) {
    return text(ops, begin->bounded ? ": up to " : ": if ", describe(begin->limit),
                begin->bounded ? " trips" : " > 0",
                begin->go ? text(", again while ", describe(*begin->go)) : "",
                begin->counter ? text(", counting in ", describe(*begin->counter)) : "");
  }
  if (const auto* jump = std::get_if<Jump>(&step.action)) {
    return text("go to ", jump->target, jump->unless ? text(" unless ", describe(*jump->unless)) : "", "  # ",
                ops);
  }
  if (const auto* skip = std::get_if<SkipIfSame>(&step.action)) {
    return text("go to ", skip->target, " if done before", skip->keys.empty() ? "" : " with the same ",
                list(skip->keys));
  }
  if (const auto* swap = std::get_if<Swap>(&step.action))
    return text("swap %", swap->first, ", %", swap->second);
  return text("end of ", ops);
}

}  // namespace

std::string describe(const Task& task) {
  if (const auto* kernel = std::get_if<Kernel>(&task.work)) return describeKernel(*kernel);
  if (const auto* problem = std::get_if<fft::Problem>(&task.work)) return describeTransform(*problem);
  if (const auto* copy = std::get_if<CopyWork>(&task.work)) return text("copy ", copy->bytes, " bytes");
  if (const auto* product = std::get_if<MatmulWork>(&task.work)) {
    return text(
        "matmul ",
        Type{product->dtype, Shape::of(product->batch.shape) + Shape{product->rows, product->columns}},
        " of depth ", product->depth);
  }
  return kWorkNames[task.work.index()];
}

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
