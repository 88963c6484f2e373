// Tapes. Adding and reading are each other's transposes, so a tape's cotangent is a tape.
//
// A tape that reverse mode meets is only added to until it is first read. Transposing keeps that order, which
// is why handles can be shared and tapes changed in place.
#include "emit/emitter.hpp"
#include "ops/family.hpp"
#include "ops/internal_support.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

/// The operands' first axes, as many as the tapes have, broadcast together.
Shape batchShape(const std::vector<Type>& operands) {
  Shape shape = operands[0].shape;
  for (const Type& operand : operands) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) shape[axis] = operand.shape[axis];
    }
  }
  return shape;
}

TapeAccess accessOf(const Signature& use, const Type& rows) {
  const int batchRank = use.operands[0].rank();
  TapeAccess access;
  access.dtype = rows.dtype;
  access.batch.shape = batchShape(use.operands).sizes();
  for (const Type& operand : use.operands)
    access.batch.operands.push_back(operand.shape.axes(0, batchRank).sizes());
  access.rowElements = rows.shape.elements(batchRank, rows.rank()).value();
  access.collects = use.attrs.flag("collects");
  return access;
}

void transposeAddToTape(const Application& use, Term cotangent, Cotangents& cotangents) {
  if (cotangents.isLinear(0)) cotangents.add(0, cotangent);
  if (!cotangents.isLinear(2)) return;
  const Term rows = use.operands[2];
  const Type row{rows.dtype(), rows.shape().axes(cotangent.rank(), rows.rank())};
  cotangents.add(2, sumToShape(readTape(cotangent, use.operands[1], row), rows.shape()));
}

}  // namespace

constinit const Primitive kNewTapes = [] {
  Primitive op = internalPrimitive("newTapes");
  op.infer = [](const std::vector<Type>&, const Attrs& attrs) {
    return Type{DType::tape, attrs.shape("shape")};
  };
  op.batch = [](const Application& use, Size lanes) {
    return newTapes(use.emitter, use.attrs.shape("shape").inserting(0, lanes));
  };
  op.step = [](const Signature& use) -> Work { return NewTapesWork{use.result.elements()}; };
  op.stopsGradient = op.pinned = true;
  return op;
}();

constinit const Primitive kAddToTape = [] {
  Primitive op = internalPrimitive("addToTape");
  op.jvp = [](const Application& use, Term result, const Terms& tangents) {
    const bool replaces = use.attrs.flag("replaces");
    if (!tangents[2] && !replaces) return tangents[0];
    const Term tapes = tangents[0] ? tangents[0] : newTapes(use.emitter, result.shape());
    const Term rows = tangents[2] ? tangents[2] : zeros(use.emitter, use.operands[2].type());
    return (replaces ? putOnTape : addToTape)(tapes, use.operands[1], rows);
  };

  op.transpose = transposeAddToTape;
  op.batch = batchUnchanged;
  op.step = [](const Signature& use) -> Work {
    return AddToTapeWork{accessOf(use, use.operands[2]), use.attrs.flag("replaces")};
  };
  op.inPlace = InPlace::must;
  op.pinned = true;
  return op;
}();

constinit const Primitive kReadTape = [] {
  Primitive op = internalPrimitive("readTape");
  op.infer = [](const std::vector<Type>& operands, const Attrs& attrs) {
    return Type{attrs.dtype("dtype"), batchShape(operands) + attrs.shape("row")};
  };
  op.jvp = [](const Application& use, Term, const Terms& tangents) {
    return use.emitter.emit(use.primitive, {tangents[0], use.operands[1]}, use.attrs);
  };
  op.transpose = [](const Application& use, Term cotangent, Cotangents& cotangents) {
    cotangents.add(0, addToTape(cotangents.take(0), use.operands[1], cotangent));
  };
  op.batch = batchUnchanged;
  op.step = [](const Signature& use) -> Work { return ReadTapeWork{accessOf(use, use.result)}; };
  return op;
}();

Term newTapes(Emitter& emitter, const Shape& shape) {
  return emitter.emit(kNewTapes, {}, Attrs().setShape("shape", shape));
}

Term addToTape(Term tapes, Term index, Term rows) {
  return tapes.emitter->emit(kAddToTape, {tapes, index, rows});
}

Term putOnTape(Term tapes, Term index, Term rows) {
  return tapes.emitter->emit(kAddToTape, {tapes, index, rows}, Attrs().setFlag("replaces", true));
}

Term readTape(Term tapes, Term index, const Type& row) {
  return tapes.emitter->emit(kReadTape, {tapes, index},
                             Attrs().setDType("dtype", row.dtype).setShape("row", row.shape));
}

}  // namespace gyre::core
