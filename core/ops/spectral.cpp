// QR, eigenvalues and singular values of stacks of matrices.
#include "ops/spectral.hpp"

#include "ops/internal_support.hpp"

namespace gyre::core {
namespace {

Decomposition decompositionOf(const Attrs& attrs) {
  return static_cast<Decomposition>(attrs.integer("kind"));
}
VectorSet vectorSetOf(const Attrs& attrs) { return static_cast<VectorSet>(attrs.integer("wanted")); }

std::vector<Type> inferDecomposition(const std::vector<Type>& operands, const Attrs& attrs) {
  const Type& a = operands[0];
  const Decomposition kind = decompositionOf(attrs);
  const VectorSet wanted = vectorSetOf(attrs);
  const Shape batch = batchOf(a.shape);
  const Size rows = rowsOf(a.shape), columns = columnsOf(a.shape), size = min(rows, columns);
  const Size left = wanted == VectorSet::complete ? rows : size,
             right = wanted == VectorSet::complete ? columns : size;
  const DType dtype = kind == Decomposition::eig ? complexOf(a.dtype) : a.dtype;
  const Type vectors{dtype, batch + Shape{rows, left}};
  if (kind == Decomposition::qr) return {vectors, {dtype, batch + Shape{left, columns}}};
  const Type values{kind == Decomposition::eig ? dtype : realOf(dtype), batch + Shape{size}};
  if (wanted == VectorSet::none) return {values};
  if (kind == Decomposition::svd) return {vectors, values, {dtype, batch + Shape{right, columns}}};
  return {values, vectors};
}

Work stepDecomposition(const Signature& use) {
  const Type& a = use.operands[0];
  return DecompositionWork{.kind = decompositionOf(use.attrs),
                           .wanted = vectorSetOf(use.attrs),
                           .dtype = a.dtype,
                           .batch = leadingAxes(use, a.rank() - 2),
                           .rows = rowsOf(a.shape).value(),
                           .columns = columnsOf(a.shape).value()};
}

Terms tangentsOfFactors(Decomposition kind, Term a, const Terms& factors, Term da) {
  switch (kind) {
    case Decomposition::qr:
      return tangentsOfQr(factors, da);
    case Decomposition::eigh:
      return tangentsOfEigh(factors, da);
    case Decomposition::svd:
      return tangentsOfSvd(a, factors, da);
    case Decomposition::eig:
      return tangentsOfEig(factors, da);
  }
  failInternally("an unknown decomposition");
}

Terms jvpOfDecomposition(const Application& use, const Terms& results, const Terms& tangents) {
  const Term a = use.operands[0];
  if (a.shape().elements() == 0) return Terms(results.size());
  const Decomposition kind = decompositionOf(use.attrs);
  if (vectorSetOf(use.attrs) != VectorSet::none) return tangentsOfFactors(kind, a, results, tangents[0]);
  return {tangentsOfFactors(kind, a, decomposed(a, kind), tangents[0])[kind == Decomposition::svd ? 1 : 0]};
}

constexpr Primitive kDecompose = [] {
  Primitive primitive{{"decompose", OpKind::primitive}};
  primitive.several.infer = inferDecomposition;
  primitive.several.jvp = jvpOfDecomposition;
  primitive.several.batch = [](const Application& use, Size lanes) {
    return use.emitter.emitSeveral(use.primitive, {broadcastOverLanes(use.operands[0], lanes)}, use.attrs);
  };
  primitive.step = stepDecomposition;
  primitive.expensive = true;
  return primitive;
}();

// The public ops.

constexpr const char* kQrModes[] = {"reduced", "complete"};
constexpr const char* kHermitianTriangles[] = {"L", "U"};

Terms expandQr(const Arguments& arguments) {
  const VectorSet wanted = checkChoice(arguments, "mode") == 0 ? VectorSet::reduced : VectorSet::complete;
  return decomposed(checkMatrices(firstOperand(arguments)), Decomposition::qr, wanted);
}

Term checkSquareMatrices(Term a) {
  checkSquare({a});
  // If one size is open, it must turn out to be the other.
  const Size size = rowsOf(a.shape()).isOpen() ? columnsOf(a.shape()) : rowsOf(a.shape());
  return reshape(toInexact(a), batchOf(a.shape()) + Shape{size, size});
}

Terms decomposeHermitian(const Arguments& arguments, VectorSet wanted) {
  const Attrs& attrs = arguments.attrs;
  if (attrs.has("UPLO") && attrs.has("uplo"))
    refuse(arguments.emitter, ErrorCode::value, "UPLO and uplo are one option, so give only one of them");
  const char* const name = attrs.has("UPLO") ? "UPLO" : "uplo";
  const bool isUpper = attrs.has(name) && checkChoice(arguments, name) == 1;
  const Term a = checkSquareMatrices(firstOperand(arguments));
  return decomposed(isUpper ? adjoint(a) : a, Decomposition::eigh, wanted);
}

Terms expandSvd(const Arguments& arguments) {
  const VectorSet wanted = arguments.attrs.flag("fullMatrices") ? VectorSet::complete : VectorSet::reduced;
  return decomposed(checkMatrices(firstOperand(arguments)), Decomposition::svd, wanted);
}

/// The derivative of the vectors has a factor that fails. Like any check, it is dropped unless it is used.
Terms expandEig(const Arguments& arguments) {
  Emitter& emitter = arguments.emitter;
  const Terms factors = decomposed(checkSquareMatrices(firstOperand(arguments)), Decomposition::eig);
  const Term vectors = factors[1];
  const Term failing =
      guarded(bareNumber(emitter, 1), emitter.scalar(DType::boolean, 0), emitter.scalar(DType::int32, 1),
              ErrorCode::value, "only the eigenvalues have a derivative, but one is needed of result ",
              ", the eigenvectors. Use eigh if the matrix is Hermitian, or else stopGradient");
  return {factors[0], withDerivativesOf(vectors * failing, vectors)};
}

}  // namespace

Terms decomposed(Term a, Decomposition kind, VectorSet wanted) {
  return a.emitter->emitSeveral(
      kDecompose, {a},
      Attrs().setInteger("kind", static_cast<int>(kind)).setInteger("wanted", static_cast<int>(wanted)));
}

Term checkMatrices(Term a) { return toInexact(checkRank(a, 2)); }

void addSpectralOps(OpTable& table) {
  constexpr Parameter kMatrices = operandParameter("a");
  constexpr Parameter kTriangle =
      option("UPLO", ParameterKind::text, "Which triangle is read: the lower, by default, or the upper.")
          .oneOf(kHermitianTriangles);
  constexpr Parameter kTriangleInLowerCase =
      option("uplo", ParameterKind::text, "Another name for `UPLO`.").oneOf(kHermitianTriangles);
  table.topic = Topic::linearAlgebra;
  table.add({&kDecompose});
  table.add("qr", "Orthonormal columns `q` and an upper triangle `r`, whose product is `a`.",
            {kMatrices, option("mode", ParameterKind::text, "With `'complete'`, `q` is square.")
                            .oneOf(kQrModes)
                            .byDefaultText("reduced")},
            {"q", "r"}, expandQr);
  table.add("eigh", "The eigenvalues of a Hermitian matrix, ascending, and its eigenvectors as columns.",
            {kMatrices, kTriangle, kTriangleInLowerCase}, {"w", "v"},
            [](const Arguments& arguments) { return decomposeHermitian(arguments, VectorSet::reduced); });
  table.add("eigvalsh", "The eigenvalues of a Hermitian matrix, ascending.",
            {kMatrices, kTriangle, kTriangleInLowerCase},
            [](const Arguments& arguments) { return decomposeHermitian(arguments, VectorSet::none)[0]; });
  table.add(
      "svd", "The singular value decomposition: `a` is `u` times `diag(s)` times `vh`, and `s` descends.",
      {kMatrices, option("fullMatrices", ParameterKind::flag, "Makes `u` and `vh` square.").byDefault(0)},
      {"u", "s", "vh"}, expandSvd);
  table.add("svdvals", "The singular values, descending.", {kMatrices}, [](const Arguments& arguments) {
    return decomposed(checkMatrices(firstOperand(arguments)), Decomposition::svd, VectorSet::none)[0];
  });
  table.add(
      "eig",
      "The eigenvalues of a square matrix, in no particular order, and its eigenvectors as columns. Both "
      "are complex, and only the values have derivatives.",
      {kMatrices}, {"w", "v"}, expandEig);
  table.add("eigvals", "The complex eigenvalues of a square matrix, in the order that `eig` gives.",
            {kMatrices}, [](const Arguments& arguments) {
              return decomposed(checkSquareMatrices(firstOperand(arguments)), Decomposition::eig,
                                VectorSet::none)[0];
            });
  addLeastSquaresOps(table);
}

}  // namespace gyre::core
