// Counter-based random numbers, from Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011).
// Keys, splitting, folding and uniform floats are laid out as in JAX, and give the same bits.
#include "ops/random.hpp"

#include <numbers>

#include "ops/bits.hpp"
#include "ops/elementwise.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

using element::Real;

/// The two words of the key, then those of the counter. {word} chooses a word of the result; in one kernel
/// the two share their instructions.
Element lowerThreefry(KernelBuilder& kernel, const Elements& operands, const Signature& use) {
  constexpr int kRounds = 20;
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr double kParity = 0x1BD11BDA;
  const auto word = [&](size_t index) { return Real{&kernel, operands[index].re}; };
  const Real keys[] = {word(0), word(1), word(0) ^ word(1) ^ word(0).like(kParity)};
  Real first = word(2) + keys[0];
  Real second = word(3) + keys[1];
  for (int round = 0; round < kRounds; ++round) {
    const int rotation = kRotations[round % 8];
    first = first + second;
    const Real carried = second.op(Opcode::shiftRight, second.like(32 - rotation));
    second = (second.op(Opcode::shiftLeft, second.like(rotation)) | carried) ^ first;
    if (round % 4 != 3) continue;
    const int injection = round / 4 + 1;
    first = first + keys[injection % 3];
    second = second + (keys[(injection + 1) % 3] + injection);
  }
  return (use.attrs.integer("word") == 0 ? first : second).element();
}

constexpr Primitive kThreefry = expensive(elementwise("threefry", lowerThreefry));

Term topBits(Term word, int count) {
  return rightShift(word, word.emitter->scalar(DType::uint32, 32 - count));
}

Term asKeys(const Words& words) {
  const int last = words.high.rank();
  return concat({raiseRank(words.high, last + 1, last), raiseRank(words.low, last + 1, last)}, last);
}

/// A whole scalar of any real type, modulo 2^64.
Words wordsOf(Term x, std::string_view subject) {
  if (checkReal(x).rank() != 0) {
    refuse(*x.emitter, ErrorCode::shape, subject, " must be a scalar, but is ", x.type());
  }
  Term number = cast(x, DType::float64);
  if (isFloat(x.dtype())) {
    number = guarded(number, equal(number - floor(number), 0), x, ErrorCode::value,
                     text(subject, " must be a whole number, but is"));
  }
  const auto lowWord = [](Term whole) {
    return cast(whole - floor(whole * 0x1p-32) * 0x1p32, DType::uint32);
  };
  return {lowWord(floor(number * 0x1p-32)), isFloat(x.dtype()) ? lowWord(number) : cast(x, DType::uint32)};
}

Term expandKey(const Arguments& arguments) { return asKeys(wordsOf(arguments.operands[0], "the seed")); }

Term expandSplit(const Arguments& arguments) {
  return asKeys(
      Draws(arguments, {checkAtLeast(arguments.emitter, "n", arguments.attrs.size("n"), 0)}).block());
}

Term expandFoldIn(const Arguments& arguments) {
  Draws draws(arguments, {});
  draws.counters = wordsOf(arguments.operands[1], "the number to fold in").low;
  return asKeys(draws.block());
}

Term expandUniform(const Arguments& arguments) {
  const DType dtype = checkFloatDType(arguments.emitter, arguments.attrs);
  return Draws(arguments, arguments.attrs.shape("shape")).uniform(dtype);
}

Term expandNormal(const Arguments& arguments) {
  const DType dtype = checkFloatDType(arguments.emitter, arguments.attrs);
  return Draws(arguments, arguments.attrs.shape("shape")).normal(dtype);
}

/// Scaling 52 random bits leaves each value's chance right to within 2^-51.
Term expandRandint(const Arguments& arguments) {
  const Shape shape = arguments.attrs.shape("shape");
  const Term uniform = Draws(arguments, shape).uniform(DType::float64);
  const Term high = cast(checkReal(arguments.operands[2]), DType::float64);
  const Term first = cast(castExactly(arguments.operands[1], DType::int32, "low"), DType::float64);
  const Term last = cast(castExactly(high - 1, DType::int32, "high - 1"), DType::float64);
  checkBroadcastTo(arguments.operands[1], shape, "low ");
  checkBroadcastTo(arguments.operands[2], shape, "high ");
  const Term span = last - first + 1;
  const Term count = guarded(span, lessEqual(first, last), span, ErrorCode::value,
                             "high must be above low, but high - low is");
  return cast(first + floor(uniform * count), DType::int32);
}

}  // namespace

Draws::Draws(const Arguments& arguments, const Shape& shape) {
  Emitter& emitter = arguments.emitter;
  const Term whole = arguments.operands[0];
  if (whole.dtype() != DType::uint32 || whole.shape() != Shape{2}) {
    refuse(emitter, whole.dtype() != DType::uint32 ? ErrorCode::type : ErrorCode::shape,
           "needs one key, a uint32[2] as random.key gives, but got ", whole.type());
  }
  key = {reshape(slice(whole, 0, 0, 1), {}), reshape(slice(whole, 0, 1, 1), {})};
  counters = cast(reshape(iota(emitter, checkShape(emitter, shape).elements()), shape), DType::uint32);
  firstStream = emitter.scalar(DType::uint32, 0);
}

Words Draws::block(int stream) const {
  Emitter& emitter = *counters.emitter;
  const Terms operands{key.high, key.low, firstStream + stream, counters};
  const Term high = emitter.emit(kThreefry, operands, Attrs().setInteger("word", 0));
  return {high, emitter.emit(kThreefry, operands, Attrs().setInteger("word", 1))};
}

Term Draws::uniform(DType dtype, int stream) const {
  const Words words = block(stream);
  if (dtype == DType::float32) {
    const Term mixed = bitwiseXor(words.high, words.low);
    return cast(cast(topBits(mixed, 23), DType::int32), dtype) * 0x1p-23;
  }
  return cast(words.high, dtype) * 0x1p-32 + cast(topBits(words.low, 20), dtype) * 0x1p-52;
}

Term Draws::finerBits() const {
  return cast(cast(topBits(block().high, 24), DType::int32), DType::float32) * 0x1p-47;
}

// By the Box-Muller transform, from a first uniform number in (0, 1] and a second for the angle.
Term Draws::normal(DType dtype) const {
  const bool single = dtype == DType::float32;
  const Term tail = single ? (cast(block().high, dtype) + 0.5) * 0x1p-32 : 1 - uniform(dtype);
  const Term turn = single ? cast(block().low, dtype) * 0x1p-32 : uniform(dtype, 1);
  return sqrt(log(tail) * -2) * cos(turn * (2 * std::numbers::pi));
}

Shape checkSampleShape(const Arguments& arguments, const Terms& parameters) {
  if (!arguments.attrs.has("shape")) return checkBroadcast(parameters);
  const Shape shape = checkShape(arguments.emitter, arguments.attrs.shape("shape"));
  for (const Term& parameter : parameters) checkBroadcastTo(parameter, shape, "the parameter ");
  return shape;
}

DType sampleDType(const Arguments& arguments, DType usual) {
  return arguments.attrs.has("dtype") ? checkFloatDType(arguments.emitter, arguments.attrs) : usual;
}

void addRandomOps(OpTable& table) {
  table.topic = Topic::random;
  table.add({&kThreefry});
  table.add("random.key", "A key from a whole number.", {operandParameter("seed")}, expandKey);
  table.add("random.split", "A tensor of `n` independent keys, one to a row.",
            {kKeyOperand, optionalParameter("n", ParameterKind::size).byDefault(2)}, expandSplit);
  table.add("random.foldIn", "A new key from a key and a whole number, such as the index of a trip.",
            {kKeyOperand, operandParameter("i")}, expandFoldIn);
  table.add("random.uniform", "Uniform numbers from 0 up to but not including 1.",
            {kKeyOperand, kSampleShape, kFloat64Option}, expandUniform);
  table.add("random.normal", "Normal numbers with mean 0 and variance 1.",
            {kKeyOperand, kSampleShape, kFloat64Option}, expandNormal);
  table.add("random.randint", "Uniform `int32` numbers from `low` up to but not including `high`.",
            {kKeyOperand, {"shape", ParameterKind::sizes}, operandParameter("low"), operandParameter("high")},
            expandRandint);
}

}  // namespace gyre::core
