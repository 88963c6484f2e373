#include "llvm/printer.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <map>

#include <span>

#include "base/error.hpp"
#include "code/frame.hpp"
#include "llvm/instructions.hpp"

namespace gyre::core::llvm {
namespace {

using code::Action;
using code::Id;
using code::Kind;
using code::kNoId;
using code::Statement;

/// LLVM takes a vector of any other width apart wherever it passes from one block to another. So values have
/// spare elements, which hold anything.
int32_t padded(int32_t width) { return static_cast<int32_t>(std::bit_ceil(static_cast<uint32_t>(width))); }

const char* nameOf(Kind kind) {
  constexpr const char* kNames[]{"i1", "i32", "i32", "float", "double", "i64"};
  return kNames[static_cast<size_t>(kind)];
}
const char* nameInMemory(Kind kind) { return kind == Kind::boolean ? "i8" : nameOf(kind); }
const char* nameOfBits(Kind kind) { return kind == Kind::float64 ? "i64" : "i32"; }
bool isSigned(Kind kind) { return kind == Kind::int32 || kind == Kind::address; }

std::string literalOf(Kind kind, double value) {
  if (!isFloat(kind)) return std::to_string(static_cast<int64_t>(kind == Kind::boolean ? -value : value));
  char digits[20];
  std::snprintf(digits, sizeof digits, "0x%016" PRIX64, std::bit_cast<uint64_t>(value));
  return digits;
}

/// Whether most of what is compared in vectors is `float64`.
bool comparesMostlyWide(const code::Routine& routine) {
  int64_t lead = 0;
  for (const Statement& statement : routine.statements) {
    if (statement.width == 1 || !isComparison(statement.opcode)) continue;
    lead += routine[statement.args[0]].kind == Kind::float64 ? 1 : -1;
  }
  return lead > 0;
}

/// Whether so many elements are gathered that a load for each would take a large part of the compiling.
bool gathersMuch(const code::Routine& routine) {
  int64_t elements = 0;
  for (const Statement& statement : routine.statements)
    if (statement.action == Action::gather) elements += statement.width;
  return elements > 512;
}

/// Without mask registers, LLVM packs a vector of `i1` into bytes and unpacks it at each use. So there a
/// vector of bools is a *mask*: integers that are all ones or all zeros, as the processor's comparisons make
/// them.
class FunctionPrinter : Instructions {
 public:
  FunctionPrinter(const code::Routine& routine, int32_t vectorBytes, std::string& text,
                  std::set<std::string>& declarations)
      : Instructions(text, declarations),
        routine_(routine),
        vectorBytes_(vectorBytes),
        values_(routine.statements.size()) {
    if (!hasAvx512()) maskKind_ = comparesMostlyWide(routine) ? Kind::float64 : Kind::float32;
    gathersWhole_ = hasAvx512() && gathersMuch(routine);
  }

  void print(const std::string& name) {
    line("define i32 @", name, "(ptr %frame, i64 %first, i64 %last) #0 {");
    for (size_t local = 0; local < routine_.locals.size(); ++local) {
      const std::string type = typeOf(routine_.locals[local].kind, routine_.locals[local].width);
      line("%l", local, " = alloca ", type);
      line("store ", type, " zeroinitializer, ptr %l", local);
    }
    for (Id id = 0; id < routine_.size(); ++id) values_[static_cast<size_t>(id)] = print(id);
    line("ret i32 0\n}");
  }

 private:
  bool hasAvx512() const { return vectorBytes_ >= 64; }
  bool isMask(Kind kind, int32_t width) const { return kind == Kind::boolean && width > 1 && maskKind_; }
  const char* elementOf(Kind kind, int32_t width) const {
    return isMask(kind, width) ? nameOfBits(maskKind_.value()) : nameOf(kind);
  }
  std::string typeOf(Kind kind, int32_t width) const {
    return vectorOf(elementOf(kind, width), padded(width));
  }

  /// The value of a statement that makes this `i1`, or a vector of them.
  Operand fromCondition(Id id, const Operand& condition) {
    const int32_t width = padded(routine_[id].width);
    if (!isMask(Kind::boolean, width)) return condition;
    conditions_[id] = condition;
    // The fence costs nothing, and keeps LLVM from moving logic back to the `i1`s.
    const Kind kind = maskKind_.value();
    const std::string bits = typeOf(Kind::boolean, width), floats = typeOf(kind, width);
    const Operand mask = convert("bitcast", convert("sext", condition, bits), floats);
    return convert("bitcast", callIntrinsic("arithmetic.fence" + suffixOf(kind, width, ""), floats, {mask}),
                   bits);
  }
  Operand conditionOf(Id id) {
    const int32_t width = padded(routine_[id].width);
    if (!isMask(Kind::boolean, width)) return (*this)[id];
    const auto known = conditions_.find(id);
    return known != conditions_.end() ? known->second
                                      : compare("icmp slt", (*this)[id], {"", "zeroinitializer"}, width);
  }

  /// `t == 0 ? 0 : t * slope` on scalars, as derivatives have. A jump keeps the test out of the chain of
  /// products.
  bool guardsProduct(const Statement& choice) const {
    const Statement &test = routine_[choice.args[0]], &product = routine_[choice.args[2]];
    const auto isTested = [&](Id factor) { return factor == test.args[0] || factor == test.args[1]; };
    return choice.width == 1 && isFloat(choice.kind) && test.opcode == Opcode::equal &&
           routine_[choice.args[1]].action == Action::constant &&
           (product.opcode == Opcode::mul || product.opcode == Opcode::div) &&
           (isTested(product.args[0]) || isTested(product.args[1]));
  }

  /// How an intrinsic's name spells a type.
  static std::string suffixOf(Kind kind, int32_t width, const char* integer) {
    return (width == 1 ? "." : text(".v", width)) +
           (isFloat(kind) ? (kind == Kind::float32 ? "f32" : "f64") : integer);
  }
  const Operand& operator[](Id id) const { return values_[static_cast<size_t>(id)]; }

  /// Without its spare elements, and never a mask.
  Operand exact(Id id) {
    const Statement& statement = routine_[id];
    return resize(statement.kind == Kind::boolean ? conditionOf(id) : (*this)[id], nameOf(statement.kind),
                  padded(statement.width), statement.width);
  }

  Operand print(Id id) {
    const Statement& statement = routine_[id];
    const auto [a, b, c] = statement.args;
    const int32_t width = padded(statement.width);
    const std::string type = typeOf(statement.kind, width);
    switch (statement.action) {
      case Action::constant:
        return {type, literalOf(statement.kind, statement.value())};
      case Action::parameter:
        if (statement.subject == 0) return convert("ptrtoint", {"ptr", "%frame"}, type);
        return {type, statement.subject == 1 ? "%first" : "%last"};
      case Action::compute:
        return isComparison(statement.opcode) ? fromCondition(id, compute(statement, type))
                                              : compute(statement, type);
      case Action::mulAdd:
        return callIntrinsic("fmuladd" + suffixOf(statement.kind, width, ""), type,
                             {(*this)[a], (*this)[b], (*this)[c]});
      case Action::assemble:
        return assemble(statement, type);
      case Action::any:
        return compare("icmp ne", convert("bitcast", exact(a), text("i", routine_[a].width)), {"", "0"}, 1);
      case Action::load:
      case Action::gather: {
        const Operand raw =
            isMasked(statement)
                ? loadMasked(statement)
                : resize(statement.action == Action::load ? load(statement) : gather(statement),
                         nameInMemory(statement.kind), statement.width, width);
        return statement.kind == Kind::boolean
                   ? fromCondition(id, compare("icmp ne", raw, {"", "zeroinitializer"}, width))
                   : raw;
      }
      case Action::store:
        return store(statement), Operand{};
      case Action::get:
        return make(type, "load ", type, ", ptr %l", statement.subject);
      case Action::set:
        return line("store ", (*this)[a], ", ptr %l", statement.subject), Operand{};
      case Action::call: {
        static_assert(offsetof(code::Frame, serve) == 0);
        const Operand serve = make("ptr", "load ptr, ptr %frame");
        return make(type, "call i32 ", serve.name, "(ptr %frame, i32 ", statement.subject, ", i32 ",
                    statement.number, ", ", (*this)[a], ", ", (*this)[b], ")");
      }
      case Action::leave:
        return line("ret i32 ", statement.number), startBlock(id), Operand{};
      case Action::loop:
      case Action::when:
      case Action::otherwise:
      case Action::end:
        return printBlock(id), Operand{};
      case Action::base:
      case Action::check:
        break;
    }
    failInternally("a routine was not linked and expanded");
  }

  /// The code after each of these statements has the statement's label.
  void printBlock(Id id) {
    const Statement& statement = routine_[id];
    if (statement.action == Action::when) {
      line("br ", (*this)[statement.args[0]], ", label %b", id, ", label %b", statement.subject,
           isRare(id) ? ", !prof !0" : "");
    } else if (statement.action == Action::end && statement.args[0] != kNoId) {
      line("br ", (*this)[statement.args[0]], ", label %b", loops_.back(), ", label %b", id);
      loops_.pop_back();
    } else {
      line("br label %b", statement.action == Action::otherwise ? statement.subject : id);
    }
    if (statement.action == Action::loop) loops_.push_back(id);
    startBlock(id);
  }
  void startBlock(Id id) {
    line("b", id, ":");
    conditions_.clear();
  }

  /// Whether the side leaves, or asks the host for help.
  bool isRare(Id when) const {
    for (Id id = when + 1; id < routine_[when].subject;
         id = routine_[id].action >= Action::loop && routine_[id].action != Action::end ? routine_[id].subject
                                                                                        : id + 1) {
      const Statement& inner = routine_[id];
      if (inner.action == Action::leave ||
          (inner.action == Action::call && inner.subject != static_cast<int32_t>(code::Service::runStep)))
        return true;
    }
    return false;
  }

  Operand compute(const Statement& statement, const std::string& type) {
    const Kind kind = routine_[statement.args[0]].kind;
    const int32_t width = padded(statement.width);
    const Operand& a = (*this)[statement.args[0]];
    const Operand& b = (*this)[statement.args[statement.args[1] == kNoId ? 0 : 1]];
    const auto binary = [&](const char* onIntegers, const char* onFloats) {
      return make(type, isFloat(kind) ? onFloats : onIntegers, " ", a, ", ", b.name);
    };
    const auto intrinsic = [&](const std::string& name, std::initializer_list<Operand> arguments) {
      return callIntrinsic(name + suffixOf(kind, width, elementOf(kind, width)), type, arguments);
    };
    const auto order = [&](const char* relation) {
      return compare(text(isFloat(kind) ? "fcmp o" : (isSigned(kind) ? "icmp s" : "icmp u"), relation), a, b,
                     width);
    };
    const auto extreme = [&](const char* name, const char* relation, const char* orEqual) {
      if (!isFloat(kind)) return intrinsic(text(isSigned(kind) ? "s" : "u", name), {a, b});
      // Against a number, only the first can be NaN, and one comparison passes it on. Zeros differ though
      // they are equal.
      if (const Statement* known = routine_.constantOf(statement.args[1]);
          known && !std::isnan(known->value()))
        return select(compare(text("fcmp o", known->value() == 0 ? orEqual : relation), b, a, width), b, a);
      const Operand isFirst = order(relation), ordered = select(isFirst, a, b);
      return select(compare("fcmp uno", a, a, width), a, ordered);
    };

    switch (statement.opcode) {
      case Opcode::cast:
        return cast(a, kind, statement.kind, width);
      case Opcode::bitcast:
        return convert("bitcast", a, type);
      case Opcode::select:
        if (guardsProduct(statement))
          return selectRarely(conditionOf(statement.args[0]), b, (*this)[statement.args[2]]);
        return select(conditionOf(statement.args[0]), b, (*this)[statement.args[2]]);
      case Opcode::add:
        return binary("add", "fadd");
      case Opcode::sub:
        return binary("sub", "fsub");
      case Opcode::mul:
        return binary("mul", "fmul");
      case Opcode::div:
      case Opcode::floorDiv:
        return binary("udiv", "fdiv");
      case Opcode::neg:
        return isFloat(kind) ? make(type, "fneg ", a)
                             : make(type, "sub ", type, " zeroinitializer, ", a.name);
      case Opcode::abs:
        return isFloat(kind) ? intrinsic("fabs", {a})
                             : (isSigned(kind) ? intrinsic("abs", {a, {"i1", "false"}}) : a);
      case Opcode::minimum:
        return extreme("min", "lt", "le");
      case Opcode::maximum:
        return extreme("max", "gt", "ge");
      case Opcode::sqrt:
        return intrinsic("sqrt", {a});
      case Opcode::floor:
        return intrinsic("floor", {a});
      case Opcode::ceil:
        return intrinsic("ceil", {a});
      case Opcode::round:
        return intrinsic("roundeven", {a});
      case Opcode::equal:
        return compare(isFloat(kind) ? "fcmp oeq" : "icmp eq", a, b, width);
      case Opcode::notEqual:
        return compare(isFloat(kind) ? "fcmp une" : "icmp ne", a, b, width);
      case Opcode::less:
        return order("lt");
      case Opcode::lessEqual:
        return order("le");
      default:
        return bitwise(statement, a, b);
    }
  }

  Operand bitwise(const Statement& statement, const Operand& a, const Operand& b) {
    const char* element = statement.kind == Kind::boolean ? elementOf(statement.kind, statement.width)
                                                          : nameOfBits(statement.kind);
    const int32_t width = padded(statement.width);
    const std::string type = vectorOf(element, width);
    const Operand bits = convert("bitcast", a, type);
    const auto apply = [&](const char* instruction, const Operand& other) {
      return convert("bitcast", make(type, instruction, " ", bits, ", ", other.name), a.type);
    };
    if (statement.opcode == Opcode::bitNot) return apply("xor", splatOf(element, "-1", width));
    if (statement.opcode == Opcode::bitAnd) return apply("and", convert("bitcast", b, type));
    if (statement.opcode == Opcode::bitOr) return apply("or", convert("bitcast", b, type));
    if (statement.opcode == Opcode::bitXor) return apply("xor", convert("bitcast", b, type));
    if (!isShift(statement.opcode)) failInternally("a routine was not expanded");

    const int64_t mask = statement.kind == Kind::float64 ? 63 : 31;
    const Statement* known = routine_.constantOf(statement.args[1]);
    const Operand count = known != nullptr ? splatOf(element, std::to_string(known->number & mask), width)
                                           : make(type, "and ", b, ", ", splatOf(element, "31", width).name);
    return apply(
        statement.opcode == Opcode::shiftLeft ? "shl" : (statement.kind == Kind::int32 ? "ashr" : "lshr"),
        count);
  }

  Operand cast(const Operand& a, Kind from, Kind to, int32_t width) {
    const std::string type = vectorOf(nameOf(to), width);
    if (isFloat(from) && isFloat(to)) return convert(to == Kind::float64 ? "fpext" : "fptrunc", a, type);
    if (isFloat(to)) return convert(isSigned(from) ? "sitofp" : "uitofp", a, type);
    if (!isFloat(from))
      return convert(from == Kind::address ? "trunc" : (isSigned(from) ? "sext" : "zext"), a, type);

    // LLVM's own saturating cast is not vectorised.
    const auto bound = [&](double value) { return splatOf(nameOf(from), literalOf(from, value), width); };
    const auto integer = [&](double value) { return splatOf("i32", literalOf(to, value), width); };
    const double lowest = to == Kind::int32 ? -0x1p31 : 0, past = lowest + 0x1p32;
    const char* truncation = to == Kind::int32 ? "fptosi" : "fptoui";
    if (from == Kind::float64) {
      Operand held = select(compare("fcmp ord", a, a, width), a, bound(0));
      held = select(compare("fcmp ogt", held, bound(lowest), width), held, bound(lowest));
      return convert(truncation,
                     select(compare("fcmp olt", held, bound(past - 1), width), held, bound(past - 1)), type);
    }
    // The largest integer is no float32.
    Operand result = convert(truncation, a, type);
    result = select(compare("fcmp oge", a, bound(past), width), integer(past - 1), result);
    result = select(compare("fcmp ole", a, bound(lowest), width), integer(lowest), result);
    return select(compare("fcmp uno", a, a, width), integer(0), result);
  }

  /// LLVM is slow to split a shuffle that is wider than its registers, so each register's worth is made
  /// apart.
  Operand assemble(const Statement& statement, const std::string& type) {
    const std::vector<code::Pick>& picks = statement.picks;
    if (statement.width == 1) {
      const Id source = picks[0].source;
      return convert("trunc",
                     make(elementOf(statement.kind, routine_[source].width), "extractelement ",
                          (*this)[source], ", i32 ", picks[0].element),
                     type);
    }
    const Kind stored = isMask(statement.kind, statement.width) ? maskKind_.value() : statement.kind;
    const int32_t all = padded(statement.width),
                  most = std::max(vectorBytes_ / std::max(bytesOf(stored), 4), 2);
    const char* element = elementOf(statement.kind, statement.width);
    int32_t width = std::min(all, most);
    std::vector<Operand> parts;
    for (int32_t first = 0; first < all; first += width) {
      const std::span<const code::Pick> own =
          std::span(picks).subspan(static_cast<size_t>(std::min(first, statement.width)),
                                   static_cast<size_t>(std::clamp(statement.width - first, 0, width)));
      const bool repeats = first > 0 && std::equal(own.begin(), own.end(), picks.begin());
      parts.push_back(repeats ? parts[0] : assembleRegister(own, element, width, most));
    }
    for (; parts.size() > 1; parts.resize(parts.size() / 2), width *= 2) {
      for (size_t pair = 0; 2 * pair < parts.size(); ++pair)
        parts[pair] = shuffle(parts[2 * pair], parts[2 * pair + 1], element, 2 * width,
                              [](int32_t place) { return place; });
    }
    return parts[0];
  }

  /// It starts from the constants, and takes in one register of a source after another.
  Operand assembleRegister(std::span<const code::Pick> picks, const char* element, int32_t width,
                           int32_t most) {
    const auto registerOf = [&](const code::Pick& pick) {
      return code::Pick{pick.source, pick.element / most * most};
    };
    std::vector<std::string> constants(static_cast<size_t>(width), "poison");
    std::vector<code::Pick> sources;
    bool isEmpty = true;
    for (size_t place = 0; place < picks.size(); ++place) {
      if (routine_[picks[place].source].action == Action::constant) {
        constants[place] = (*this)[picks[place].source].name;
        isEmpty = false;
      } else if (std::find(sources.begin(), sources.end(), registerOf(picks[place])) == sources.end()) {
        sources.push_back(registerOf(picks[place]));
      }
    }

    Operand result = listOf(element, constants);
    for (const code::Pick& each : sources) {
      std::vector<int32_t> taken(static_cast<size_t>(width), -1), places;
      for (size_t place = 0; place < picks.size(); ++place) {
        if (registerOf(picks[place]) == each)
          taken[places.emplace_back(static_cast<int32_t>(place))] = picks[place].element - each.element;
      }
      Operand source = (*this)[each.source];
      const int32_t sourceWidth = routine_[each.source].width;
      if (sourceWidth == 1) source = convert("sext", source, element);
      if (sourceWidth == 1 && places.size() == 1) {
        result = make(result.type, "insertelement ", result, ", ", source, ", i32 ", places[0]);
      } else {
        if (sourceWidth == 1)
          source = make(result.type, "insertelement ", result.type, " poison, ", source, ", i32 0");
        if (sourceWidth > most)
          source = shuffle(source, {}, element, most, [&](int32_t place) { return each.element + place; });
        source = shuffle(source, {}, element, width, [&](int32_t place) { return taken[place]; });
        result = isEmpty ? source : shuffle(result, source, element, width, [&](int32_t place) {
          return place + (taken[place] < 0 ? 0 : width);
        });
      }
      isEmpty = false;
    }
    return result;
  }

  Operand pointerOf(const Statement& access, int32_t element) {
    const Operand base = convert("inttoptr", (*this)[access.args[0]], "ptr");
    const int64_t offset = access.number + int64_t{element} * access.stride;
    return offset == 0 ? base : make("ptr", "getelementptr i8, ", base, ", i64 ", std::to_string(offset));
  }

  /// LLVM would load an odd number of elements in a piece for each bit of that number, and join those.
  bool isMasked(const Statement& access) const {
    return hasAvx512() && access.action == Action::load && access.stride == bytesOf(access.kind) &&
           access.kind != Kind::boolean && std::popcount(static_cast<uint32_t>(access.width)) > 2;
  }

  Operand loadMasked(const Statement& access) {
    const int32_t width = padded(access.width);
    std::vector<std::string> mask(static_cast<size_t>(width), "false");
    std::fill_n(mask.begin(), access.width, "true");
    const std::string element = nameInMemory(access.kind), type = vectorOf(element, width);
    return callIntrinsic(text("masked.load", suffixOf(access.kind, width, element.c_str()), ".p0"), type,
                         {pointerOf(access, 0),
                          {"i32", text(bytesOf(access.kind))},
                          listOf("i1", mask),
                          {type, "zeroinitializer"}});
  }

  Operand load(const Statement& access) {
    const std::string element = nameInMemory(access.kind), type = vectorOf(element, access.width);
    const int32_t bytes = bytesOf(access.kind);
    if (access.stride == bytes)
      return make(type, "load ", type, ", ", pointerOf(access, 0), ", align ", bytes);
    Operand result{type, "poison"};
    for (int32_t place = 0; place < access.width; ++place) {
      const Operand value = make(element, "load ", element, ", ", pointerOf(access, place));
      result = make(type, "insertelement ", result, ", ", value, ", i32 ", place);
    }
    return result;
  }

  Operand gather(const Statement& access) {
    const int32_t width = access.width;
    if (width > 1 && !gathersWhole_) return gatherOneByOne(access);
    const Operand pointers = make(vectorOf("ptr", width), "getelementptr [", access.stride, " x i8], ",
                                  pointerOf(access, 0), ", ", exact(access.args[1]));
    const std::string type = vectorOf(nameInMemory(access.kind), width);
    if (width == 1) return make(type, "load ", type, ", ", pointers);
    return callIntrinsic(
        text("masked.gather", suffixOf(access.kind, width, nameInMemory(access.kind)), ".v", width, "p0"),
        type,
        {pointers, {"i32", text(bytesOf(access.kind))}, splatOf("i1", "true", width), {type, "poison"}});
  }

  /// This runs faster than a gather instruction, but takes longer to compile.
  Operand gatherOneByOne(const Statement& access) {
    const std::string element = nameInMemory(access.kind);
    const Operand base = pointerOf(access, 0);
    Operand result{vectorOf(element, access.width), "poison"};
    for (int32_t place = 0; place < access.width; ++place) {
      const Operand index =
          convert("zext", make("i32", "extractelement ", (*this)[access.args[1]], ", i32 ", place), "i64");
      const Operand pointer = make("ptr", "getelementptr [", access.stride, " x i8], ", base, ", ", index);
      result = make(result.type, "insertelement ", result, ", ",
                    make(element, "load ", element, ", ", pointer), ", i32 ", place);
    }
    return result;
  }

  void store(const Statement& access) {
    const std::string element = nameInMemory(access.kind);
    const Id stored = access.args[1];
    const Operand value =
        resize(convert("zext", access.kind == Kind::boolean ? conditionOf(stored) : (*this)[stored],
                       vectorOf(element, padded(access.width))),
               element, padded(access.width), access.width);
    const int32_t bytes = bytesOf(access.kind);
    if (access.stride == bytes) {
      // A choice may keep what was there. LLVM would then mask the store, which takes ten times as long on
      // some processors.
      const Opcode opcode = routine_[stored].opcode;
      const bool isChoice =
          opcode == Opcode::select || opcode == Opcode::minimum || opcode == Opcode::maximum;
      return line(isChoice && access.width > 1 ? "store volatile " : "store ", value, ", ",
                  pointerOf(access, 0), ", align ", bytes);
    }
    for (int32_t place = 0; place < access.width; ++place) {
      const Operand one = make(element, "extractelement ", value, ", i32 ", place);
      // Otherwise LLVM compares every pair of them, in the hope of merging or reordering some.
      line("store volatile ", one, ", ", pointerOf(access, place));
    }
  }

  const code::Routine& routine_;
  int32_t vectorBytes_;
  /// The float that is as wide as a mask's elements, if there are masks.
  std::optional<Kind> maskKind_;
  bool gathersWhole_ = false;
  std::vector<Operand> values_;
  /// What the masks of the present block were made from.
  std::map<Id, Operand> conditions_;
  std::vector<Id> loops_;
};

}  // namespace

std::string entryName(size_t routine) { return text("routine", routine); }

std::string printModule(const std::vector<code::Routine>& routines, int32_t vectorBytes) {
  std::string module;
  std::set<std::string> declarations;
  for (size_t index = 0; index < routines.size(); ++index)
    FunctionPrinter(routines[index], vectorBytes, module, declarations).print(entryName(index));
  for (const std::string& declaration : declarations) module += declaration;
  return module +
         R"(attributes #0 = { nounwind "prefer-vector-width"="512" "min-legal-vector-width"="512" "probe-stack"="inline-asm" }
!0 = !{!"branch_weights", i32 1, i32 100000}
!1 = !{}
)";
}

}  // namespace gyre::core::llvm
