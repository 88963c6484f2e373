#include "cuda/routine_source.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "code/frame.hpp"
#include "cuda/device/arguments.cuh"
#include "cuda/routine_expressions.hpp"

namespace gyre::core::cuda {
namespace {

using code::Action;
using code::Frame;
using code::Id;
using code::Kind;
using code::Statement;

/// Memory that was never written may be loaded, and a C++ bool must be 0 or 1.
const char* storedName(Kind kind) { return kind == Kind::boolean ? "char" : typeName(kind); }

/// The greatest power of two that divides both.
int64_t commonFactor(int64_t a, int64_t b) {
  return int64_t{1} << std::countr_zero(static_cast<uint64_t>(a | b));
}

class RoutinePrinter {
 public:
  explicit RoutinePrinter(const code::Routine& routine) : routine_(routine) {}

  std::string print() {
    for (size_t local = 0; local < routine_.locals.size(); ++local) {
      for (int32_t element = 0; element < routine_.locals[local].width; ++element)
        line(typeName(routine_.locals[local].kind), " l", local, "_", element, " = 0;");
    }
    for (const Statement& statement : routine_.statements) {
      factors_.push_back(factorOf(statement));
      values_.push_back(statement.givesValue() ? valueOf(statement) : Elements{});
      if (!statement.givesValue()) perform(statement);
    }
    line("return false;");
    return std::move(body_);
  }

 private:
  /// A literal or a constant variable for each element of a value.
  using Elements = std::vector<std::string>;

  template <class... Pieces>
  void line(const Pieces&... pieces) {
    body_.append(2 * depth_, ' ').append(text(pieces...)).push_back('\n');
  }

  const Elements& elementsOf(Id id) const { return values_[static_cast<size_t>(id)]; }
  std::string at(Id id, int32_t element = 0) const {
    return id == code::kNoId ? "" : elementsOf(id)[static_cast<size_t>(element)];
  }

  Elements define(Kind kind, int32_t width, FunctionRef<std::string(int32_t)> expression) {
    Elements names;
    for (int32_t element = 0; element < width; ++element)
      line("const ", typeName(kind), " ", names.emplace_back(text("v", names_++)), " = ", expression(element),
           ";");
    return names;
  }

  Elements valueOf(const Statement& statement) {
    const Id a = statement.args[0], b = statement.args[1], c = statement.args[2];
    const auto each = [&](const auto& expression) {
      return define(statement.kind, statement.width, expression);
    };
    switch (statement.action) {
      case Action::constant:
        return {literalOf(statement)};
      case Action::parameter:
        return parameter(static_cast<code::Parameter>(statement.subject));
      case Action::compute:
      case Action::mulAdd:
        return each([&](int32_t e) {
          return expressionFor(statement, routine_[a].kind, {at(a, e), at(b, e), at(c, e)});
        });
      case Action::assemble: {
        Elements picked;
        for (const code::Pick& pick : statement.picks) picked.push_back(at(pick.source, pick.element));
        return picked;
      }
      case Action::any: {
        std::string either;
        for (const std::string& flag : elementsOf(a)) either += (either.empty() ? "" : " | ") + flag;
        return each([&](int32_t) { return either; });
      }
      case Action::load:
      case Action::gather:
        if (statement.subject == code::kFrameMemory) return readFrame(statement);
        if (const int32_t run = runOf(statement); run > 1) return loadRuns(statement, run);
        return each([&](int32_t e) { return memoryOf(statement, e); });
      case Action::get:
        return each([&](int32_t e) { return text("l", statement.subject, "_", e); });
      case Action::call:
        return call(statement);
      default:
        failInternally("a routine was not linked");
    }
  }

  void perform(const Statement& statement) {
    const Id a = statement.args[0];
    switch (statement.action) {
      case Action::store:
        if (statement.subject == code::kFrameMemory) return writeFrame(statement);
        if (const int32_t run = runOf(statement); run > 1) return storeRuns(statement, run);
        for (int32_t element = 0; element < statement.width; ++element)
          line(memoryOf(statement, element), " = ", at(statement.args[1], element), ";");
        return;
      case Action::set:
        for (int32_t element = 0; element < routine_[a].width; ++element)
          line("l", statement.subject, "_", element, " = ", at(a, element), ";");
        return;
      case Action::leave:
        return leave(static_cast<code::Status>(statement.number));
      case Action::loop:
        return open("for (;;) {");
      case Action::when:
        return open(text("if (", at(a), ") {"));
      case Action::otherwise:
        close();
        return open("else {");
      case Action::end:
        if (a != code::kNoId) line("if (!", at(a), ") break;");
        return close();
      default:
        failInternally("a routine was not expanded");
    }
  }

  void open(const std::string& head) {
    line(head);
    ++depth_;
  }
  void close() {
    --depth_;
    line("}");
    exchange_ = {};
  }

  static Elements parameter(code::Parameter which) {
    if (which == code::Parameter::frame) return {"noFrame"};
    return {which == code::Parameter::first ? "share" : "(share + 1)"};
  }

  /// A power of two, up to kWidestAccess, that is known to divide an integer or an address.
  int64_t factorOf(const Statement& statement) const {
    const auto of = [&](size_t argument) { return factors_[static_cast<size_t>(statement.args[argument])]; };
    if (isFloat(statement.kind)) return 1;
    if (statement.action == Action::constant) return commonFactor(statement.number, kWidestAccess);
    // The only addresses in memory are those of the arena and of slots.
    if (statement.action == Action::load) return statement.kind == Kind::address ? kWidestAccess : 1;
    if (statement.action != Action::compute || statement.width != 1) return 1;
    switch (statement.opcode) {
      case Opcode::mul:
        return std::min<int64_t>(of(0) * of(1), kWidestAccess);
      case Opcode::add:
      case Opcode::sub:
      case Opcode::minimum:
      case Opcode::maximum:
        return std::min(of(0), of(1));
      case Opcode::select:
        return std::min(of(1), of(2));
      case Opcode::cast:
        return statement.kind == Kind::boolean ? 1 : of(0);
      default:
        return 1;
    }
  }

  /// How many elements each access of a load or a store can take.
  int32_t runOf(const Statement& access) const {
    const int32_t bytes = code::bytesOf(access.kind);
    if (access.action == Action::gather || access.stride != bytes) return 1;
    const int64_t aligned = commonFactor(access.number, factors_[static_cast<size_t>(access.args[0])]);
    return static_cast<int32_t>(commonFactor(int64_t{access.width} * bytes, aligned)) / bytes;
  }

  std::string runAt(const Statement& access, int32_t run, int32_t element) const {
    return text("memoryAt<Run<", storedName(access.kind), ", ", run, ">>(", at(access.args[0]), " + ",
                access.number + int64_t{element} * access.stride, ")");
  }

  Elements loadRuns(const Statement& load, int32_t run) {
    const size_t first = names_;
    for (int32_t element = 0; element < load.width; element += run)
      line("const auto v", names_++, " = ", runAt(load, run, element), ";");
    return define(load.kind, load.width, [&](int32_t element) {
      return text("v", first + static_cast<size_t>(element / run), ".items[", element % run, "]");
    });
  }

  void storeRuns(const Statement& store, int32_t run) {
    for (int32_t first = 0; first < store.width; first += run) {
      std::string items;
      for (int32_t element = first; element < first + run; ++element)
        items +=
            text(items.empty() ? "" : ", ", storedName(store.kind), "(", at(store.args[1], element), ")");
      line(runAt(store, run, first), " = {{", items, "}};");
    }
  }

  std::string memoryOf(const Statement& access, int32_t element) const {
    const std::string offset =
        access.action == Action::gather
            ? text(access.number, " + Long(", at(access.args[1], element), ") * ", access.stride)
            : text(access.number + int64_t{element} * access.stride);
    return text("memoryAt<", storedName(access.kind), ">(", at(access.args[0]), " + ", offset, ")");
  }

  Elements readFrame(const Statement& load) {
    switch (load.number) {
      case offsetof(Frame, arena):
        return {"Long(a.arena)"};
      case offsetof(Frame, slots):
        return {"Long(a.slots)"};
      case offsetof(Frame, words):
        return {"Long(a.words)"};
      case offsetof(Frame, budget):
        return define(Kind::int32, 1, [](int32_t) { return std::string("budget"); });
      default:
        return exchangeAt(load.number);
    }
  }

  void writeFrame(const Statement& store) {
    if (store.number >= static_cast<int64_t>(offsetof(Frame, trail)))
      return;  // a thread has no frame to leave it in
    if (store.number == offsetof(Frame, budget)) return line("budget = ", at(store.args[1]), ";");
    // Every share is launched again after a pause, so it does not matter which one paused.
    if (store.number != offsetof(Frame, pausedShare)) exchangeAt(store.number) = elementsOf(store.args[1]);
  }

  Elements& exchangeAt(int64_t offset) {
    for (size_t area = 0; area < exchange_.size(); ++area) {
      if (offset == Frame::exchangeOffset(area)) return exchange_[area];
    }
    failInternally("a routine uses a part of its frame that a GPU lacks");
  }

  Elements call(const Statement& statement) {
    const Elements &a = exchange_[0], &b = exchange_[1], &fast = exchange_[2];
    if (static_cast<code::Service>(statement.subject) != code::Service::exactFunction || fast.empty())
      failInternally("a routine asks for a service that a GPU lacks");
    const auto opcode = static_cast<Opcode>(statement.number);
    const auto kind = static_cast<Kind>(routine_[statement.args[0]].number);
    exchange_[2] = define(kind, static_cast<int32_t>(fast.size()), [&](int32_t element) {
      const auto e = static_cast<size_t>(element);
      return expressionFor(opcode, dtypeOf(kind), dtypeOf(kind), {a.at(e), b.at(e), fast[e]});
    });
    return {text(static_cast<int32_t>(code::Status::done))};
  }

  void leave(code::Status status) {
    if (status < code::Status::firstSite)
      return line("return ", status == code::Status::paused ? "true;" : "false;");
    // The first element that is false is the one to show.
    const Elements &holds = exchange_[0], &shown = exchange_[1];
    std::string bits;
    for (size_t element = 0; element < shown.size(); ++element)
      bits += text("!", holds.at(element), " ? bitsOf(", shown[element], ") : ");
    line("return leaveFailed(a, share, ",
         static_cast<int32_t>(status) - static_cast<int32_t>(code::Status::firstSite), ", ", bits, "0);");
  }

  const code::Routine& routine_;
  std::vector<Elements> values_;
  std::vector<int64_t> factors_;  ///< see `factorOf`
  /// What this block has put in the frame's exchange areas. Only the same block reads them.
  std::array<Elements, 3> exchange_;
  std::string body_;
  size_t depth_ = 2, names_ = 0;
};

}  // namespace

std::string printRoutine(const code::Routine& routine) { return RoutinePrinter(routine).print(); }

}  // namespace gyre::core::cuda
