#include "jit/printer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "jit/arithmetic.hpp"

namespace gyre::core::jit {
namespace {

using code::Action;
using code::Kind;
using code::Statement;

class Printer {
 public:
  Printer(const code::Routine& routine, bool fuses)
      : routine_(routine), fuses_(fuses), registers_(routine, code_) {
    for (const auto& [kind, width] : routine.locals) {
      Held& held = locals_.emplace_back(Held{Registers::usualForm(kind, width)});
      for (int32_t part = 0; part < Registers::partCount(held.form, width); ++part)
        held.parts.push_back(code_.newLocal(held.form != Form::integer));
    }
  }

  std::string print() {
    for (Id id = 0; id < routine_.size(); ++id) {
      print(id, routine_[id]);
      registers_.release(id);
    }
    return code_.integer(0).finish();
  }

 private:
  void print(Id id, const Statement& statement) {
    const Id a = statement.args[0];
    const auto subject = static_cast<size_t>(statement.subject);
    switch (statement.action) {
      case Action::constant:
        return registers_.defineConstant(id);
      case Action::parameter:
        return registers_.define(id, Form::integer, [&](int32_t) { code_.get(static_cast<Local>(subject)); });
      case Action::compute:
      case Action::mulAdd:
        return printArithmetic(routine_, id, registers_, code_, fuses_);
      case Action::assemble:
        return registers_.assemble(id);
      case Action::any:
        return registers_.define(id, Form::integer, [&](int32_t) { pushAny(a); });
      case Action::load:
      case Action::gather: {
        const Form form = Registers::usualForm(statement.kind, statement.width);
        return registers_.define(id, form, [&](int32_t part) {
          form == Form::integer ? loadInteger(statement) : loadPart(statement, form, part);
        });
      }
      case Action::store:
        return store(statement);
      case Action::get:
        return registers_.define(id, locals_[subject].form, [&](int32_t part) {
          code_.get(locals_[subject].parts[static_cast<size_t>(part)]);
        });
      case Action::set:
        return set(locals_[subject], a);
      case Action::call:
        return registers_.define(id, Form::integer, [&](int32_t) {
          code_.get(0).integer(statement.subject).integer(static_cast<int32_t>(statement.number));
          statement.forEachUse([&](Id argument) { registers_.pushInteger(argument); });
          code_.op(Plain::call).number(0);
        });
      case Action::leave:
        code_.integer(static_cast<int32_t>(statement.number)).op(Plain::return_);
        return;
      case Action::loop:
      case Action::when:
      case Action::otherwise:
      case Action::end:
        return printMark(statement);
      case Action::base:
      case Action::check:
        break;
    }
    failInternally("a routine was not linked and expanded");
  }

  void printMark(const Statement& mark) {
    if (mark.args[0] != code::kNoId) registers_.pushInteger(mark.args[0]);
    if (mark.action == Action::loop || mark.action == Action::when) {
      code_.open(mark.action == Action::loop ? Plain::loop : Plain::if_);
      return;
    }
    if (mark.args[0] != code::kNoId) code_.op(Plain::branchIf).number(0);
    code_.op(mark.action == Action::end ? Plain::end : Plain::else_);
  }

  void set(const Held& local, Id value) {
    for (size_t part = 0; part < local.parts.size(); ++part) {
      local.form == Form::integer ? registers_.pushInteger(value)
                                  : registers_.pushPart(value, local.form, static_cast<int32_t>(part));
      code_.set(local.parts[part]);
    }
  }

  void pushAny(Id bools) {
    const Held& held = registers_[bools];
    const int32_t inLast = held.form == Form::splat ? 0 : routine_[bools].width % elementsIn(held.form);
    code_.get(held.parts.back());
    if (inLast != 0) {
      Words mask{};
      std::fill_n(mask.begin(), held.form == Form::wide ? 2 : inLast, ~0U);
      code_.vector(mask).op(Simd::bitAnd);
    }
    for (size_t part = 0; part + 1 < held.parts.size(); ++part) code_.get(held.parts[part]).op(Simd::bitOr);
    code_.op(Simd::iBitmask).integer(0).op(Plain::notEqual);
  }

  /// Pushes an element's address, and gives the offset that is still to be added.
  int64_t pushAddress(const Statement& access, int32_t element) {
    registers_.pushInteger(access.args[0]);
    if (access.action != Action::gather) return access.number + int64_t{element} * access.stride;
    registers_.pushPart(access.args[1], Form::narrow, element / 4);
    code_.op(Simd::iExtractLane)
        .number(static_cast<uint32_t>(element % 4))
        .integer(access.stride)
        .op(Plain::mul)
        .op(Plain::add);
    return access.number;
  }

  void loadInteger(const Statement& load) {
    code_.access(load.kind == Kind::boolean ? Plain::load8 : Plain::load, pushAddress(load, 0));
    if (load.kind == Kind::boolean) code_.integer(0).op(Plain::notEqual);
  }

  /// The elements of one vector of a load or a store.
  struct Span {
    int32_t first, count;
    bool isPacked;
  };
  static Span spanOf(const Statement& access, Form form, int32_t part) {
    const int32_t first = part * elementsIn(form);
    return {first, std::min(elementsIn(form), access.width - first),
            access.action != Action::gather && access.stride == bytesOf(access.kind)};
  }

  void loadPart(const Statement& load, Form form, int32_t part) {
    const auto [first, count, isPacked] = spanOf(load, form, part);
    const bool isBool = load.kind == Kind::boolean, isWide = load.kind == Kind::float64;
    if (isPacked && count == elementsIn(form)) {
      code_.access(isBool ? Simd::load32Zero : Simd::load, pushAddress(load, first));
      if (isBool) code_.op(Simd::widen8To16).op(Simd::widen16To32);
    } else {
      // A lane instruction takes its address from under its vector, so the addresses go first, in reverse.
      const int32_t inSplat = isBool ? 0 : (isPacked && count >= 2 ? 2 : 1);
      std::array<int64_t, 4> offsets{};
      for (int32_t element = count; element-- > inSplat;)
        offsets[static_cast<size_t>(element)] = pushAddress(load, first + element);
      isBool ? code_.vector({})
             : code_.access(isWide || inSplat == 2 ? Simd::load64Splat : Simd::load32Splat,
                            pushAddress(load, first));
      for (int32_t element = inSplat; element < count; ++element) {
        code_
            .access(isBool ? Simd::load8Lane : (isWide ? Simd::load64Lane : Simd::load32Lane),
                    offsets[static_cast<size_t>(element)])
            .number(static_cast<uint32_t>(isBool ? 4 * element : element));
      }
    }
    if (isBool) code_.vector({}).op(Simd::iNotEqual);
  }

  void store(const Statement& store) {
    const Id value = store.args[1];
    const Form form = Registers::usualForm(store.kind, store.width);
    if (form == Form::integer) {
      const int64_t offset = pushAddress(store, 0);
      registers_.pushInteger(value);
      code_.access(store.kind == Kind::boolean ? Plain::store8 : Plain::store, offset);
      return;
    }
    for (int32_t part = 0; part < Registers::partCount(form, store.width); ++part) {
      const Span span = spanOf(store, form, part);
      const bool isWhole = span.isPacked && span.count == elementsIn(form);
      for (int32_t element = 0; element < (isWhole ? 1 : span.count); ++element) {
        const int64_t offset = pushAddress(store, span.first + element);
        registers_.pushPart(value, form, part);
        storeFromStack(store.kind, isWhole, offset, static_cast<uint32_t>(element));
      }
    }
  }

  /// The whole vector, or one element of it.
  void storeFromStack(Kind kind, bool isWhole, int64_t offset, uint32_t element) {
    if (kind != Kind::boolean) {
      isWhole ? code_.access(Simd::store, offset)
              : code_.access(kind == Kind::float64 ? Simd::store64Lane : Simd::store32Lane, offset)
                    .number(element);
      return;
    }
    if (isWhole) code_.vector({}).op(Simd::narrow32To16).vector({}).op(Simd::narrow16To8);
    code_.op(Simd::i8Abs).access(isWhole ? Simd::store32Lane : Simd::store8Lane, offset).number(4 * element);
  }

  const code::Routine& routine_;
  bool fuses_;
  Assembler code_;
  Registers registers_;
  std::vector<Held> locals_;
};

}  // namespace

std::string printFunction(const code::Routine& routine, bool fuses) {
  return Printer(routine, fuses).print();
}

}  // namespace gyre::core::jit
