// Each primitive is a step whose work is a kernel with an output for each result.
#include "several_results.hpp"

#include "ops/family.hpp"

namespace gyre::sketch {
namespace {

using namespace core;

template <Opcode... opcodes>
std::vector<Type> inferEach(const std::vector<Type>& operands, const Attrs&) {
  return {Type{opcodes == Opcode::less ? DType::boolean : DType::float64, operands[0].shape}...};
}

template <Opcode... opcodes>
Work computeEach(const Signature& use) {
  Kernel kernel;
  kernel.shape = use.result.shape.sizes();
  const std::vector<int64_t> strides = use.result.shape.strides();
  KernelBuilder builder(kernel);
  const Register a = builder.input(DType::float64, strides).re;
  const Register b = builder.input(DType::float64, strides).re;
  for (const Register result : {builder.op(opcodes, a, b)...})
    kernel.outputs.push_back({builder.typeOf(result), strides, {result}});
  builder.finish();
  return kernel;
}

Terms batchBoth(const Application& use, Size lanes) {
  const Shape shape = use.operands[0].shape().with(0, lanes);
  return use.emitter.emitSeveral(use.primitive,
                                 {broadcastTo(use.operands[0], shape), broadcastTo(use.operands[1], shape)});
}

/// With zeros for what is missing.
Terms filled(const Application& use, const Terms& pair) {
  return {pair[0] ? pair[0] : zerosLike(use.operands[0]), pair[1] ? pair[1] : zerosLike(use.operands[1])};
}

template <Opcode... opcodes>
constexpr Primitive primitiveOfEach(const char* name, decltype(SeveralResults::jvp) jvp,
                                    decltype(SeveralResults::transpose) transpose = nullptr) {
  Primitive op{{name, OpKind::primitive}};
  op.several = {inferEach<opcodes...>, jvp, transpose, batchBoth};
  op.step = computeEach<opcodes...>;
  op.expensive = true;
  return op;
}

constexpr Primitive kButterfly = primitiveOfEach<Opcode::add, Opcode::sub>(
    "butterfly",
    [](const Application& use, const Terms&, const Terms& tangents) {
      return use.emitter.emitSeveral(use.primitive, filled(use, tangents));
    },
    [](const Application& use, const Terms& ofResults, Cotangents& cotangents) {
      const Terms turned = use.emitter.emitSeveral(use.primitive, filled(use, ofResults));
      cotangents.add(0, turned[0]);
      cotangents.add(1, turned[1]);
    });

Terms jvpOfCompare(const Application& use, const Terms& results, const Terms& tangents) {
  const Term a = use.operands[0];
  const Term b = use.operands[1];
  const Term ofA = tangents[0];
  const Term ofB = tangents[1];
  return {addTangents(ofA ? ofA * b : Term{}, ofB ? ofB * a : Term{}, a),
          addTangents(ofA, ofB ? -(ofB * results[1]) : Term{}, a) / b,
          {}};
}

constexpr Primitive kCompare =
    primitiveOfEach<Opcode::mul, Opcode::div, Opcode::less>("compare", jvpOfCompare);

template <const Primitive& primitive>
Terms expandTo(const Arguments& arguments) {
  return arguments.emitter.emitSeveral(primitive, arguments.operands);
}

Terms expandCopies(const Arguments& arguments) {
  Terms copies;
  for (int index = 0; index < arguments.attrs.integer("n"); ++index)
    copies.push_back(arguments.operands[0] + index);
  return copies;
}

}  // namespace

TestOps::TestOps() : opsBefore_(opTable().composites.size()) {
  OpTable& table = opTable();
  const std::initializer_list<Parameter> pair = {operandParameter("a"), operandParameter("b")};
  table.add("test.butterfly", "", pair, {"sum", "difference"}, expandTo<kButterfly>);
  table.add("test.compare", "", pair, {"product", "ratio", "less"}, expandTo<kCompare>);
  table.add("test.copies", "", {kOperandX, {"n", ParameterKind::integer}}, {}, expandCopies);
}

TestOps::~TestOps() { opTable().composites.resize(opsBefore_); }

}  // namespace gyre::sketch
