// Run-time checks and `print`.
#include "emit/emitter.hpp"
#include "ops/internal_support.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

Attrs failure(ErrorCode code, std::string_view message) {
  return Attrs().setInteger("code", static_cast<int>(code)).setText("message", message);
}

int64_t leadingSize(const Type& type) { return type.rank() == 0 ? 1 : type.shape[0].value(); }

CheckWork checkOf(const Signature& use, const Type& ok) {
  CheckWork work;
  work.code = static_cast<ErrorCode>(use.attrs.integer("code"));
  work.message = use.attrs.text("message");
  work.leading = leadingSize(ok);
  work.elements = ok.elements();
  return work;
}

bool surelyHolds(Term ok) {
  return ok.shape().elements() == 0 || ok.emitter->uniformValue(ok).value_or(0) != 0.0;
}

/// Gives every operand all the lanes, as the step's lane count covers them all.
Term batchOverAll(const Application& use, Size lanes) {
  Terms operands;
  for (const Term& operand : use.operands) operands.push_back(broadcastOverLanes(operand, lanes));
  return use.emitter.emit(use.primitive, operands, use.attrs);
}

Work printWork(const Signature& use) {
  PrintWork work;
  const Type& lanes = use.operands[0];
  work.label = use.attrs.text("label");
  work.leading = leadingSize(lanes);
  work.lines = lanes.elements();
  for (size_t index = 1; index < use.operands.size(); ++index) {
    const Type& type = use.operands[index];
    work.types.push_back({type.dtype, type.shape.axes(lanes.rank(), type.rank())});
  }
  return work;
}

}  // namespace

// It is both a view and a step: the step takes the operands after the first.
constinit const Primitive kGuard = [] {
  Primitive op = passThrough("guard");
  op.simplify = [](const Application& use) {
    return surelyHolds(use.operands[1]) ? use.operands[0] : Term{};
  };
  op.batch = batchOverAll;
  op.view = [](const Signature&, const Layout& operand, Layout& result) {
    result = operand;
    return true;
  };
  op.step = [](const Signature& use) -> Work {
    CheckWork work = checkOf(use, use.operands[1]);
    work.shown = use.operands[2].dtype;
    work.ending = use.attrs.text("ending");
    return work;
  };
  op.mayFail = true;
  return op;
}();

constinit const Primitive kRequire = [] {
  Primitive op = internalPrimitive("require");
  op.batch = batchOverAll;
  op.step = [](const Signature& use) -> Work { return checkOf(use, use.operands[0]); };
  op.stopsGradient = op.mayFail = op.effect = true;
  return op;
}();

// Operand 0 is there for its shape, which is that of the lanes.
constinit const Primitive kPrint = [] {
  Primitive op = internalPrimitive("print");
  op.batch = batchOverAll;
  op.step = printWork;
  op.stopsGradient = op.effect = true;
  return op;
}();

Term guarded(Term x, Term ok, Term shown, ErrorCode code, std::string_view message, std::string_view ending) {
  return x.emitter->emit(kGuard, {x, ok, shown}, failure(code, message).setText("ending", ending))
      .withWeakness(x.weakness);
}

void require(Term ok, ErrorCode code, std::string_view message) {
  if (!surelyHolds(ok)) ok.emitter->emit(kRequire, {ok}, failure(code, message));
}

void print(Emitter& emitter, std::string_view label, const Terms& tensors) {
  Terms operands{emitter.scalar(DType::boolean, 1)};
  operands.insert(operands.end(), tensors.begin(), tensors.end());
  emitter.emit(kPrint, operands, Attrs().setText("label", label));
}

}  // namespace gyre::core
