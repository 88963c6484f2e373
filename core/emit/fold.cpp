#include "emit/fold.hpp"

#include "emit/emitter.hpp"
#include "interpreter/runner.hpp"

namespace gyre::core {

Element constantElement(KernelBuilder& kernel, DType dtype, std::complex<double> value) {
  return {kernel.constant(realOf(dtype), value.real()),
          isComplex(dtype) ? kernel.constant(realOf(dtype), value.imag()) : kNoRegister};
}

std::shared_ptr<const Tensor> foldScalar(const Emitter& emitter, const Primitive& primitive,
                                         const Terms& operands, const Signature& signature) {
  if (primitive.element == nullptr || !(signature.result.shape.elements() == 1)) return nullptr;
  Kernel kernel;
  KernelBuilder builder(kernel);
  std::vector<Element> elements;
  for (const Term& operand : operands) {
    const auto value = emitter.uniformValue(operand);
    if (!value) return nullptr;
    elements.push_back(constantElement(builder, operand.dtype(), *value));
  }
  kernel.outputs.push_back({signature.result.dtype, {}, primitive.element(builder, elements, signature)});
  builder.finish();

  auto result = std::make_shared<Tensor>(Type{signature.result.dtype, signature.result.shape});
  const auto runner = interpret(kernel);
  const Buffer scratch(runner->scratchBytes(1));
  std::byte* const output = result->data();
  Workers workers;
  int64_t budget = 1;
  runner->run({nullptr, &output, scratch.data(), 1, workers, budget});
  return result;
}

}  // namespace gyre::core
