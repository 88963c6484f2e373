// One record holds all that the core knows about a primitive.
#pragma once

#include <vector>

#include "emit/term.hpp"
#include "graph/graph.hpp"
#include "kernels/kernel_builder.hpp"
#include "work/layout.hpp"
#include "work/work.hpp"

namespace gyre::core {

/// One use of a primitive, as its rules see it.
struct Application {
  Emitter& emitter;
  const Primitive& primitive;
  Terms operands;
  const Attrs& attrs;
};

/// The operand and result types of one use, all sizes known.
struct Signature {
  std::vector<Type> operands;
  Type result;  ///< the first, if there are several
  const Attrs& attrs;
};

/// Where a transpose rule puts the cotangents of its operands. The transpose is the adjoint under the real
/// inner product, so multiplying by `c` becomes multiplying by `conj(c)`.
class Cotangents {
 public:
  virtual ~Cotangents() = default;
  /// Whether the primitive is used as linear in this operand. The values of such operands must not be used.
  virtual bool isLinear(size_t operand) const = 0;
  /// `cotangent` has exactly the operand's type.
  virtual void add(size_t operand, Term cotangent) = 0;
  /// Removes and gives what the operand has been given so far, or zeros. A rule that touches few rows adds
  /// them into this and hands it back, so that in a loop it costs those rows and no more.
  virtual Term take(size_t operand) = 0;
};

enum class InPlace : uint8_t {
  never,
  may,   ///< the first output may be the buffer of operand 0
  must,  ///< it is that buffer, which the planner copies first if it is still needed
};

/// The operands of a product in each of which, by itself, it is linear.
enum class Factors : uint8_t { none, first, both };

/// How a primitive becomes steps: which of its lowering rules it has.
enum class Form : uint8_t { element, view, assembly, reduction, step, marker };

/// The rules of a primitive with several results. Each is as its namesake in Primitive, with a list in the
/// place of the one result. The lowering is a `step`, whose task has an output for each result.
struct SeveralResults {
  std::vector<Type> (*infer)(const std::vector<Type>& operands, const Attrs& attrs) = nullptr;
  /// A result that is constant, such as an index, gets nothing.
  Terms (*jvp)(const Application& use, const Terms& results, const Terms& tangents) = nullptr;
  /// Missing cotangents of results are zero; at least one is there.
  void (*transpose)(const Application& use, const Terms& ofResults, Cotangents& cotangents) = nullptr;
  Terms (*batch)(const Application& use, Size lanes) = nullptr;
};

/// Has one result, none if it is an effect, or `several`.
struct Primitive : Op {
  /// Sizes may be open. Operands have been promoted and checked by the public op.
  Type (*infer)(const std::vector<Type>& operands, const Attrs& attrs) = nullptr;
  /// Optional: something cheaper with the same type and value, or nothing. Sizes may be open.
  Term (*simplify)(const Application& use) = nullptr;

  /// The result's tangent, of exactly its type, or nothing for zero. Missing tangents are zero; at least one
  /// is there. It must be linear in them, by way of primitives that have a transpose rule.
  Term (*jvp)(const Application& use, Term result, const Terms& tangents) = nullptr;
  void (*transpose)(const Application& use, Term cotangent, Cotangents& cotangents) = nullptr;

  /// Every operand has a new leading axis, of size `lanes` or 1, and the result must have one of size
  /// `lanes`. No term that the rule makes may move, merge or reduce that axis: a step may run on its first
  /// entries alone.
  Term (*batch)(const Application& use, Size lanes) = nullptr;

  /// Takes the place of the five rules above.
  SeveralResults several;

  // The lowering: one of these. A guard alone has two, a view and the step that checks it.

  /// Elementwise, with NumPy's broadcasting between operands, which may differ in rank.
  Element (*element)(KernelBuilder& kernel, const std::vector<Element>& operands,
                     const Signature& use) = nullptr;
  /// A view of operand 0, given that operand's layout, or false if it must be packed first.
  bool (*view)(const Signature& use, const Layout& operand, Layout& result) = nullptr;
  /// Where each operand is written in the packed result. What they leave uncovered is zero.
  std::vector<Layout> (*assemble)(const Signature& use) = nullptr;
  /// A reduction of operand 0, which can close a fused kernel.
  ReducedAxes (*reduce)(const Signature& use) = nullptr;
  /// A step of its own, on packed operands.
  Work (*step)(const Signature& use) = nullptr;
  /// Or none: it gives operand 0, and is there for its derivative alone, so it is dropped before planning.
  bool marker = false;

  InPlace inPlace = InPlace::never;
  Factors linearIn = Factors::none;
  /// Piecewise constant, or cut off on purpose: it has no `jvp`, and its tangent is zero.
  bool stopsGradient = false;
  /// It may raise an error at run time, so it is never hoisted.
  bool mayFail = false;
  /// It costs much more than reading its operands, so loop gradients store its result.
  bool expensive = false;
  /// Each use is a thing of its own, never merged, moved or folded.
  bool pinned = false;
  bool effect = false;

  /// An `internal` error if it has no lowering.
  Form form() const;
  bool givesSeveral() const { return several.infer != nullptr; }
  bool hasTranspose() const { return transpose != nullptr || several.transpose != nullptr; }

  // Passes call the rules through these, which serve any number of results.

  std::vector<Type> inferAll(const std::vector<Type>& operands, const Attrs& attrs) const;
  Terms jvpAll(const Application& use, const Terms& results, const Terms& tangents) const;
  void transposeAll(const Application& use, const Terms& ofResults, Cotangents& cotangents) const;
  Terms batchAll(const Application& use, Size lanes) const;
};

/// An `internal` error unless the node is of kind `primitive`.
const Primitive& primitiveOf(const Node& node);

/// A primitive that only rearranges operand 0, and so costs nothing.
inline bool isPureView(const Node& node) {
  return node.kind() == OpKind::primitive && primitiveOf(node).view != nullptr && !node.mayFail;
}

Signature signatureOf(const Graph& graph, const Node& node);

/// What Emitter::placeholder makes. No plan holds one.
extern const Primitive kPlaceholder;

}  // namespace gyre::core
