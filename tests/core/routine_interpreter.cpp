#include "routine_interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/scalar_ops.hpp"

namespace gyre::core::testing {
namespace {

using code::Action;
using code::Id;
using code::Kind;
using code::Statement;

/// An element, in its low bytes.
using Bits = uint64_t;

template <class T>
T from(Bits bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
Bits bitsOf(T value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

double numberOf(Kind kind, Bits bits) {
  if (kind == Kind::float32) return from<float>(bits);
  if (kind == Kind::float64) return from<double>(bits);
  if (kind == Kind::address) return static_cast<double>(from<ptrdiff_t>(bits));
  return kind == Kind::int32 ? from<int32_t>(bits) : static_cast<double>(bits);
}

Bits converted(Kind kind, double number) {
  if (kind == Kind::address) return bitsOf(static_cast<ptrdiff_t>(number));
  Bits bits = 0;
  writeRegister(code::dtypeOf(kind), number, &bits);
  return kind == Kind::boolean ? bits & 1 : bits;
}

template <class T>
Bits calculate(Opcode opcode, T a, T b) {
  using enum Opcode;
  if (opcode == equal) return a == b;
  if (opcode == notEqual) return a != b;
  if (opcode == less) return a < b;
  if (opcode == lessEqual) return a <= b;
  if (opcode == minimum) return bitsOf(arithmetic<minimum>(a, b));
  if (opcode == maximum) return bitsOf(arithmetic<maximum>(a, b));
  if (opcode == abs) return bitsOf(arithmetic<abs>(a, b));
  if constexpr (std::is_integral_v<T>) {
    const auto x = static_cast<std::make_unsigned_t<T>>(a), y = static_cast<std::make_unsigned_t<T>>(b);
    if (opcode == add) return x + y;
    if (opcode == sub) return x - y;
    if (opcode == mul) return x * y;
    if (opcode == neg) return -x;
    if (opcode == floorDiv) return x / y;
  } else {
    if (opcode == add) return bitsOf(a + b);
    if (opcode == sub) return bitsOf(a - b);
    if (opcode == mul) return bitsOf(a * b);
    if (opcode == div) return bitsOf(a / b);
    if (opcode == neg) return bitsOf(-a);
    if (opcode == sqrt) return bitsOf(std::sqrt(a));
    if (opcode == floor) return bitsOf(std::floor(a));
    if (opcode == ceil) return bitsOf(std::ceil(a));
    if (opcode == round) return bitsOf(std::nearbyint(a));
  }
  failInternally("opcode ", static_cast<int>(opcode), " was not expanded");
}

Bits compute(const Statement& statement, Kind given, Bits a, Bits b, Bits c) {
  const Kind kind = statement.kind;
  const int bits = kind == Kind::boolean ? 1 : 8 * bytesOf(kind);
  const Bits all = ~Bits{0} >> (64 - bits);
  switch (statement.opcode) {
    case Opcode::cast:
      if (isFloat(given) || isFloat(kind)) return converted(kind, numberOf(given, a));
      return (given == Kind::int32 ? bitsOf(int64_t{from<int32_t>(a)}) : a) & all;
    case Opcode::bitcast:
      return a;
    case Opcode::select:
      return a != 0 ? b : c;
    case Opcode::bitAnd:
      return a & b;
    case Opcode::bitOr:
      return a | b;
    case Opcode::bitXor:
      return a ^ b;
    case Opcode::bitNot:
      return a ^ all;
    case Opcode::shiftLeft:
      return a << b % bits & all;
    case Opcode::shiftRight:
      return kind == Kind::int32 ? bitsOf(from<int32_t>(a) >> b % bits) : a >> b % bits;
    default:
      break;
  }
  if (given == Kind::float32) return calculate(statement.opcode, from<float>(a), from<float>(b));
  if (given == Kind::float64) return calculate(statement.opcode, from<double>(a), from<double>(b));
  if (given == Kind::address) return calculate(statement.opcode, from<ptrdiff_t>(a), from<ptrdiff_t>(b));
  if (given == Kind::int32) return calculate(statement.opcode, from<int32_t>(a), from<int32_t>(b));
  return calculate(statement.opcode, from<uint32_t>(a), from<uint32_t>(b));
}

/// A routine, with a place in one array for each of its values and locals.
struct Prepared {
  explicit Prepared(const code::Routine& routine) : routine(routine), openings(routine.statements.size()) {
    for (Id id = 0; id < routine.size(); ++id) {
      places.push_back(std::exchange(size, size + routine[id].width));
      if (routine[id].action == Action::loop) openings[routine[id].subject] = id;
    }
    for (const code::Local& local : routine.locals) places.push_back(std::exchange(size, size + local.width));
  }

  code::Routine routine;
  std::vector<size_t> places;
  std::vector<Id> openings;
  size_t size = 0;
};

class Call {
 public:
  Call(const Prepared& prepared, code::Frame& frame, ptrdiff_t first, ptrdiff_t last)
      : prepared_(prepared),
        routine_(prepared.routine),
        frame_(frame),
        parameters_{bitsOf(&frame), bitsOf(first), bitsOf(last)},
        cells_(prepared.size) {}

  int32_t run() {
    for (Id id = 0; id < routine_.size(); ++id) {
      const Statement& statement = routine_[id];
      const Id a = statement.args[0];
      if (statement.action == Action::leave) return static_cast<int32_t>(statement.number);
      if (statement.action < Action::leave) {
        execute(id);
      } else if (statement.action == Action::otherwise || (statement.action == Action::when && *at(a) == 0)) {
        id = statement.subject;
      } else if (statement.action == Action::end && a != code::kNoId && *at(a) != 0) {
        id = prepared_.openings[id];
      }
    }
    return 0;
  }

 private:
  Bits* at(Id id) { return cells_.data() + (id == code::kNoId ? 0 : prepared_.places[id]); }

  void execute(Id id) {
    const Statement& statement = routine_[id];
    const Bits *a = at(statement.args[0]), *b = at(statement.args[1]), *c = at(statement.args[2]);
    const Kind kind = statement.kind;
    Bits* result = at(statement.action == Action::set ? routine_.size() + statement.subject : id);
    const auto address = [&](int64_t index) {
      return from<std::byte*>(*a) + statement.number + index * statement.stride;
    };
    const auto each = [&](const auto& value) {
      for (int32_t element = 0; element < statement.width; ++element) result[element] = value(element);
    };
    const auto load = [&](int64_t index) {
      Bits bits = 0;
      std::memcpy(&bits, address(index), bytesOf(kind));
      return kind == Kind::boolean ? bits != 0 : bits;
    };
    const auto second = [&](int32_t element) { return statement.args[1] == code::kNoId ? 0 : b[element]; };
    const auto third = [&](int32_t element) { return statement.args[2] == code::kNoId ? 0 : c[element]; };

    switch (statement.action) {
      case Action::constant:
        return each([&](int32_t) { return converted(kind, statement.value()); });
      case Action::parameter:
        return each([&](int32_t) { return parameters_[statement.subject]; });
      case Action::compute:
        return each([&](int32_t e) {
          return compute(statement, routine_[statement.args[0]].kind, a[e], second(e), third(e));
        });
      case Action::mulAdd:
        return each([&](int32_t e) {
          return converted(kind, numberOf(kind, a[e]) * numberOf(kind, b[e]) + numberOf(kind, c[e]));
        });
      case Action::assemble:
        return each([&](int32_t e) { return at(statement.picks[e].source)[statement.picks[e].element]; });
      case Action::any:
        return each([&](int32_t) { return std::count(a, a + routine_[statement.args[0]].width, 1) != 0; });
      case Action::load:
        return each(load);
      case Action::gather:
        return each([&](int32_t e) { return load(from<int32_t>(b[e])); });
      case Action::store:
        return each([&](int32_t e) { return std::memcpy(address(e), b + e, bytesOf(kind)) != nullptr; });
      case Action::get:
        return each([&](int32_t e) { return at(routine_.size() + statement.subject)[e]; });
      case Action::set:
        return each([&](int32_t e) { return a[e]; });
      case Action::call:
        return each([&](int32_t) {
          return bitsOf(frame_.serve(&frame_, static_cast<code::Service>(statement.subject),
                                     static_cast<int32_t>(statement.number), from<int32_t>(*a),
                                     from<int32_t>(*b)));
        });
      default:
        failInternally("a routine was not linked and expanded");
    }
  }

  const Prepared& prepared_;
  const code::Routine& routine_;
  code::Frame& frame_;
  Bits parameters_[3];
  std::vector<Bits> cells_;
};

class Interpreted final : public code::Module {
 public:
  explicit Interpreted(const std::vector<code::Routine>& routines)
      : routines_(routines.begin(), routines.end()) {}
  int32_t run(size_t routine, code::Frame& frame, ptrdiff_t first, ptrdiff_t last) const override {
    return Call(routines_[routine], frame, first, last).run();
  }

 private:
  std::vector<Prepared> routines_;
};

class Interpreter final : public code::Compiler {
 public:
  explicit Interpreter(const code::Target& target) : target_(target) {}
  code::Target target() const override { return target_; }
  std::shared_ptr<const code::Module> compile(const std::vector<code::Routine>& routines) const override {
    return std::make_shared<Interpreted>(routines);
  }

 private:
  code::Target target_;
};

}  // namespace

std::shared_ptr<const code::Compiler> routineInterpreter(const code::Target& target) {
  return std::make_shared<Interpreter>(target);
}

}  // namespace gyre::core::testing
