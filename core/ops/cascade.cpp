// A cascade's derivatives. Each has a plain form, which filters one section at a time and can be
// differentiated again. But a gradient in that form keeps every section's signal, so a step computes its
// value instead.
#include "ops/cascade.hpp"

#include <cmath>

#include "base/lists.hpp"
#include "ops/correlation.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

extern const Primitive kCascadeTangent;

/// The operands of a cascade, or their tangents or cotangents, any of which may then be missing.
struct CascadeTerms {
  Term coefficients, state, signal;

  static CascadeTerms of(const Terms& terms, size_t first = 0) {
    return {terms[first], terms[first + 1], terms[first + 2]};
  }
};

int lastAxisOf(Term x) { return x.rank() - 1; }

Term partOfLastAxis(Term x, Size start, Size count) { return slice(x, lastAxisOf(x), start, count); }

Term reversedInTime(Term x) { return flip(x, lastAxisOf(x)); }

/// Keeps the axis of sections.
Term sectionOf(Term x, int64_t section) { return x ? slice(x, x.rank() - 2, section, 1) : x; }

Term asOneSection(Term row) { return reshape(row, row.shape().inserting(lastAxisOf(row), 1)); }

Term asRowOfSection(Term section) { return reshape(section, section.shape().without(section.rank() - 2)); }

Term orZerosLike(Term given, Term like) { return given ? given : zerosLike(like); }

/// What the first `rank` axes of the operands broadcast to.
Shape batchOfSignals(const std::vector<Type>& operands, int rank) {
  Shape batch;
  for (const Type& operand : operands) broadcastInto(batch, operand.shape.axes(0, rank));
  return batch;
}

bool hasFeedback(const Shape& coefficients, const Shape& state) {
  return coefficients.back() > state.back() + 1;
}

/// Long enough that checkpoints are a small part of the signal, unless a block of every section's signal
/// would then be larger than they are.
int64_t blockLengthOf(int64_t length, int64_t sections, int64_t order) {
  constexpr int64_t kShortest = 256, kSamplesForEachSaved = 16;
  const auto balanced =
      static_cast<int64_t>(std::sqrt(static_cast<double>(length) * static_cast<double>(order)));
  return std::min(length, std::max(kShortest, std::min(kSamplesForEachSaved * sections * order, balanced)));
}

/// For types whose sizes are known.
Cascade cascadeOf(const Type& coefficients, const Type& state, const Type& signal) {
  Cascade cascade;
  cascade.dtype = signal.dtype;
  cascade.length = signal.shape.back().value();
  cascade.sections = state.shape[state.rank() - 2].value();
  cascade.order = state.shape.back().value();
  cascade.recursive = hasFeedback(coefficients.shape, state.shape);
  cascade.blockLength = blockLengthOf(cascade.length, cascade.sections, cascade.order);
  return cascade;
}

/// Of a step whose first three operands have the shapes of a cascade's.
Cascade cascadeOf(const Signature& use) {
  Cascade cascade = cascadeOf(use.operands[0], use.operands[1], use.operands[2]);
  cascade.batch = leadingAxes(use, use.operands[2].rank() - 1);
  return cascade;
}

/// The types of a cascade's operands, over the whole batch.
std::vector<Type> overWholeBatch(const std::vector<Type>& operands) {
  const int rank = operands[2].rank() - 1;
  const Shape batch = batchOfSignals(operands, rank);
  std::vector<Type> types;
  for (const Type& operand : part(operands, 0, 3))
    types.push_back({operand.dtype, batch + operand.shape.axes(rank, operand.rank())});
  return types;
}

Terms batchCascade(const Application& use, Size /*lanes*/) {
  return use.emitter.emitSeveral(use.primitive, use.operands, use.attrs);
}

std::vector<Type> inferCascade(const std::vector<Type>& operands, const Attrs& attrs) {
  const std::vector<Type> whole = overWholeBatch(operands);
  std::vector<Type> results{whole[2], whole[1]};
  if (attrs.flag("saves")) {
    const Size blocks = cascadeOf(whole[0], whole[1], whole[2]).blocks();
    results.push_back({whole[1].dtype, whole[1].shape.inserting(whole[1].rank() - 2, blocks)});
  }
  return results;
}

/// Whether the first state is not the only checkpoint.
bool needsCheckpoints(const CascadeTerms& at) {
  if (at.signal.shape().isOpen() || at.state.shape().isOpen() || at.coefficients.shape().isOpen())
    return false;
  const Cascade cascade = cascadeOf(at.coefficients.type(), at.state.type(), at.signal.type());
  return cascade.recursive && cascade.blocks() > 1;
}

Terms emitCascade(const CascadeTerms& at, bool saves) {
  return at.signal.emitter->emitSeveral(kCascade, {at.coefficients, at.state, at.signal},
                                        Attrs().setFlag("saves", saves));
}

/// Where the filter itself is in scope, this merges with it and costs nothing.
Term checkpointsOf(const CascadeTerms& at) {
  if (needsCheckpoints(at)) return emitCascade(at, true)[2];
  return reshape(at.state, at.state.shape().inserting(at.state.rank() - 2, 1));
}

Filtered runFromRest(Term coefficients, Size order, Term signal) {
  const Shape state = coefficients.shape().with(lastAxisOf(coefficients), order);
  return runCascade(coefficients, zeros(*signal.emitter, {signal.dtype(), state}), signal);
}

/// `x` behind `count` zeros.
Term delayedBy(Term x, Size count) { return place(x, lastAxisOf(x), count, x.shape().back() + count); }

/// For each `k` at which all the terms exist, the sum over `t` of `u[t] v[t + k]`.
Term laggedProducts(Term u, Term v) {
  const Size lags = v.shape().back() - u.shape().back() + 1;
  return asRowOfSection(onRealParts(asOneSection(v), asOneSection(u),
                                    [&](Term x, Term weights) { return correlation(x, weights, {{lags}}); }));
}

// Reverse mode. With `a[0]` = 1, a section's *adjoints* are
//
//     w[t] = ofOutput[t] - a[1] w[t + 1] - a[2] w[t + 2] - ...
//
// and past the last sample they are the cotangent of the last state. That of the first state is the first of
// them. Those of the input, `b` and `-a` are their lagged products with `b`, the input and the output.

/// With the last state's cotangent at their end. `feedback` is `a` from `a[1]` on, or nothing.
Term adjointsOf(Term feedback, const Filtered& cotangent) {
  const Term last = asRowOfSection(cotangent.state);
  Term adjoints = cotangent.signal;
  if (feedback) {
    const Size order = feedback.shape().back();
    const Term one = zerosLike(partOfLastAxis(feedback, 0, 1)) + 1;
    const Term allPole = concat({one, delayedBy(feedback, order)}, lastAxisOf(feedback));
    const Term state = runFromRest(delayedBy(-feedback, 1), order, reversedInTime(last)).state;
    adjoints = reversedInTime(runCascade(allPole, state, reversedInTime(adjoints)).signal);
  }
  return concat({adjoints, last}, lastAxisOf(last));
}

/// For each entry of the batch, and with nothing conjugated.
CascadeTerms plainCotangents(const CascadeTerms& at, const Filtered& cotangent, bool byCoefficients) {
  const int sectionAxis = at.state.rank() - 2;
  const auto sections = static_cast<size_t>(at.state.shape()[sectionAxis].value());
  const Size order = at.state.shape().back();
  const bool recursive = hasFeedback(at.coefficients.shape(), at.state.shape());
  Terms signals{at.signal};
  for (int64_t section = 0; byCoefficients && section < static_cast<int64_t>(sections); ++section)
    signals.push_back(
        runCascade(sectionOf(at.coefficients, section), sectionOf(at.state, section), signals.back()).signal);

  Terms ofCoefficients(sections), ofStates(sections);
  Term passed = cotangent.signal;
  for (size_t index = sections; index-- > 0;) {
    const auto section = static_cast<int64_t>(index);
    const Term own = sectionOf(at.coefficients, section);
    const Term adjoints = adjointsOf(recursive ? partOfLastAxis(own, order + 1, order) : Term{},
                                     {passed, sectionOf(cotangent.state, section)});
    ofStates[index] = asOneSection(partOfLastAxis(adjoints, 0, order));
    passed = laggedProducts(asRowOfSection(partOfLastAxis(own, 0, order + 1)), adjoints);
    if (!byCoefficients) continue;
    Terms parts{laggedProducts(signals[index], adjoints)};
    if (recursive) parts.push_back(-partOfLastAxis(laggedProducts(signals[index + 1], adjoints), 1, order));
    ofCoefficients[index] = asOneSection(concat(parts, sectionAxis));
  }
  return {byCoefficients ? concat(ofCoefficients, sectionAxis) : Term{}, concat(ofStates, sectionAxis),
          passed};
}

/// As FilterAdjointWork, with {bySignal}. The plain form gives its derivatives.
constexpr Primitive kCascadeAdjoint = [] {
  Primitive op{{"cascadeAdjoint", OpKind::primitive}};
  op.several.infer = [](const std::vector<Type>& operands, const Attrs& attrs) {
    const std::vector<Type> whole = overWholeBatch(operands);
    std::vector<Type> results{whole[1]};
    if (attrs.flag("bySignal")) results.push_back(whole[2]);
    if (operands.size() > 3) results.push_back(whole[0]);
    return results;
  };
  op.several.batch = batchCascade;
  op.step = [](const Signature& use) -> Work {
    return FilterAdjointWork{cascadeOf(use), use.attrs.flag("bySignal"), use.operands.size() > 3};
  };
  op.stopsGradient = op.expensive = true;
  return op;
}();

void transposeCascadeTangent(const Application& use, const Terms& ofResults, Cotangents& cotangents) {
  constexpr size_t kOfCoefficients = 5, kOfState = 6, kOfSignal = 7;
  const bool byCoefficients = cotangents.isLinear(kOfCoefficients), bySignal = cotangents.isLinear(kOfSignal);
  const CascadeTerms given = CascadeTerms::of(use.operands, 2);
  const CascadeTerms at{conj(given.coefficients), conj(given.state), conj(given.signal)};
  const Filtered cotangent{orZerosLike(ofResults[0], use.operands[0]),
                           orZerosLike(ofResults[1], use.operands[1])};
  CascadeTerms found = plainCotangents(at, cotangent, byCoefficients);
  if (hasFeedback(at.coefficients.shape(), at.state.shape())) {
    Terms operands{at.coefficients, cotangent.state, cotangent.signal};
    if (byCoefficients) operands.insert(operands.end(), {at.signal, conj(checkpointsOf(given))});
    const Terms values =
        use.emitter.emitSeveral(kCascadeAdjoint, operands, Attrs().setFlag("bySignal", bySignal));
    found.state = withDerivativesOf(found.state, values[0]);
    if (bySignal) found.signal = withDerivativesOf(found.signal, values[1]);
    if (byCoefficients) found.coefficients = withDerivativesOf(found.coefficients, values.back());
  }
  if (byCoefficients)
    cotangents.add(kOfCoefficients, sumToShape(found.coefficients, at.coefficients.shape()));
  if (cotangents.isLinear(kOfState)) cotangents.add(kOfState, sumToShape(found.state, at.state.shape()));
  if (bySignal) cotangents.add(kOfSignal, sumToShape(found.signal, at.signal.shape()));
}

// Forward mode.

/// A marker, which lets reverse mode take a whole cascade at once. It gives its first two operands: the
/// tangents of the results. The cascade's operands follow, and then their tangents.
constexpr Primitive kCascadeTangent = [] {
  Primitive op{{"cascadeTangent", OpKind::primitive}};
  op.several.infer = [](const std::vector<Type>& operands, const Attrs&) { return part(operands, 0, 2); };
  op.several.jvp = [](const Application&, const Terms&, const Terms& tangents) {
    return part(tangents, 0, 2);
  };
  op.several.transpose = transposeCascadeTangent;
  op.several.batch = [](const Application& use, Size lanes) {
    Terms results = part(use.operands, 0, 2);
    for (Term& result : results) result = broadcastTo(result, result.shape().with(0, lanes));
    return results;
  };
  op.marker = true;
  return op;
}();

/// A change of `b` filters the input again, and one of `a` the output, each through the same `1 / a`.
Filtered plainTangents(const CascadeTerms& at, const CascadeTerms& tangent) {
  if (!tangent.coefficients)
    return runCascade(at.coefficients, orZerosLike(tangent.state, at.state),
                      orZerosLike(tangent.signal, at.signal));
  const int sectionAxis = at.state.rank() - 2, last = sectionAxis + 1;
  const Size order = at.state.shape().back(), feedbacks = at.coefficients.shape().back() - order - 1;
  Term signal = at.signal, ofSignal = tangent.signal;
  Terms ofStates;
  for (int64_t section = 0; section < at.state.shape()[sectionAxis]; ++section) {
    const Term own = sectionOf(at.coefficients, section), ofOwn = sectionOf(tangent.coefficients, section);
    const Term state = sectionOf(at.state, section),
               ofState = orZerosLike(sectionOf(tangent.state, section), state);
    const Term feedback = partOfLastAxis(own, order + 1, feedbacks);
    Filtered sum = runCascade(concat({partOfLastAxis(ofOwn, 0, order + 1), feedback}, last), ofState, signal);
    const auto addFiltered = [&](Term coefficients, Term input) {
      const Filtered more = runFromRest(coefficients, order, input);
      sum = {sum.signal + more.signal, sum.state + more.state};
    };
    if (ofSignal) addFiltered(own, ofSignal);
    signal = runCascade(own, state, signal).signal;
    if (feedbacks > 0)
      addFiltered(concat({delayedBy(-partOfLastAxis(ofOwn, order + 1, order), 1), feedback}, last), signal);
    ofSignal = sum.signal;
    ofStates.push_back(sum.state);
  }
  return {ofSignal, concat(ofStates, sectionAxis)};
}

Terms jvpOfCascade(const Application& use, const Terms& results, const Terms& tangents) {
  const Filtered plain = plainTangents(CascadeTerms::of(use.operands), CascadeTerms::of(tangents));
  Terms operands = joined(Terms{plain.signal, plain.state}, use.operands);
  for (size_t index = 0; index < tangents.size(); ++index)
    operands.push_back(orZerosLike(tangents[index], use.operands[index]));
  Terms found = use.emitter.emitSeveral(kCascadeTangent, operands);
  // Checkpoints reach only the adjoint step, which takes no tangents.
  found.resize(results.size());
  return found;
}

}  // namespace

/// As FilterWork, with {saves}.
constexpr Primitive kCascade = [] {
  Primitive op{{"cascade", OpKind::primitive}};
  op.several = {.infer = inferCascade, .jvp = jvpOfCascade, .batch = batchCascade};
  op.step = [](const Signature& use) -> Work { return FilterWork{cascadeOf(use), use.attrs.flag("saves")}; };
  op.expensive = true;
  return op;
}();

Filtered runCascade(Term coefficients, Term state, Term signal) {
  const CascadeTerms at{coefficients.strong(), state.strong(), signal.strong()};
  if (state.shape().back() == 0 || signal.shape().back() == 0) {
    const std::vector<Type> whole = overWholeBatch(typesOf({coefficients, state, signal}));
    const Term output = state.shape().back() == 0 ? asRowOfSection(at.coefficients) * at.signal : at.signal;
    return {broadcastTo(output, whole[2].shape), broadcastTo(at.state, whole[1].shape)};
  }
  const Terms results = emitCascade(at, signal.emitter->mayBeDifferentiated && needsCheckpoints(at));
  return {results[0], results[1]};
}

}  // namespace gyre::core
