#include "code/copy.hpp"

namespace gyre::core::code {
namespace {

class Copier {
 public:
  Copier(const Routine& routine, Builder& builder, FunctionRef<Id(Statement)> write)
      : routine_(routine), builder_(builder), write_(write), names_(routine.statements.size(), kNoId) {
    for (const Local& local : routine.locals) locals_.push_back(builder.newLocal(local.kind, local.width));
  }

  void copy(Id first, Id last) {
    for (Id id = first; id < last; ++id) {
      Statement statement = routine_[id];
      statement.renameUses(names_);
      if (statement.action == Action::loop) {
        id = copyLoop(id);
      } else if (statement.action == Action::when) {
        id = copyBranch(id, statement.args[0]);
      } else {
        if (statement.action == Action::get || statement.action == Action::set)
          statement.subject = locals_[static_cast<size_t>(statement.subject)];
        names_[static_cast<size_t>(id)] = write_(std::move(statement));
      }
    }
  }

 private:
  // Each gives the place of its `end`.

  Id copyLoop(Id loop) {
    const Id end = routine_[loop].subject;
    builder_.loop([&] {
      copy(loop + 1, end);
      return names_[static_cast<size_t>(routine_[end].args[0])];
    });
    return end;
  }

  Id copyBranch(Id when, Id condition) {
    const Id middle = routine_[when].subject;
    const Id end = routine_[middle].action == Action::otherwise ? routine_[middle].subject : middle;
    builder_.when(
        condition, [&] { copy(when + 1, middle); }, [&] { copy(middle + 1, end); });
    return end;
  }

  const Routine& routine_;
  Builder& builder_;
  FunctionRef<Id(Statement)> write_;
  std::vector<Id> names_;
  std::vector<int32_t> locals_;
};

}  // namespace

void copyRoutine(const Routine& routine, Builder& builder, FunctionRef<Id(Statement)> write) {
  Copier(routine, builder, write).copy(0, routine.size());
}

std::vector<Element> copyKernel(const Kernel& kernel, const std::vector<Element>& inputs, Builder& builder,
                                FunctionRef<Id(Opcode, Id, Id, Id)> op) {
  std::vector<Id> names;
  const auto name = [&](Register value) {
    return value == kNoRegister ? kNoId : names[static_cast<size_t>(value)];
  };
  const auto write = [&](const Instruction& instruction) {
    const auto [a, b, c] = instruction.args;
    const Kind kind = kindOf(instruction.type);
    switch (instruction.opcode) {
      case Opcode::load:
        return b == 0 ? inputs[static_cast<size_t>(a)].re : inputs[static_cast<size_t>(a)].im;
      case Opcode::constant:
        return builder.constant(kind, instruction.constant);
      case Opcode::cast:
        return builder.cast(name(a), kind);
      case Opcode::bitcast:
        return builder.bitcast(name(a), kind);
      default:
        return op(instruction.opcode, name(a), name(b), name(c));
    }
  };
  for (const Instruction& instruction : kernel.code) names.push_back(write(instruction));

  std::vector<Element> outputs;
  for (const KernelOutput& output : kernel.outputs)
    outputs.push_back({name(output.value.re), name(output.value.im)});
  return outputs;
}

}  // namespace gyre::core::code
