#include "optimise/factors.hpp"

#include "analysis/traversal.hpp"
#include "emit/primitive.hpp"
#include "graph/loop_view.hpp"
#include "graph/structure.hpp"
#include "ops/formulas.hpp"
#include "ops/internal.hpp"
#include "ops/terms.hpp"

namespace gyre::core {
namespace {

constexpr const char* kTransposeFlags[] = {"transposeA", "transposeB"};
/// An axis of up to this size is unrolled, so no vector runs along it.
constexpr int64_t kThin = 4;
/// A copy of one factor takes about as long as its product with a few rows of the other.
constexpr int64_t kFewestSharingRows = 32, kFewestCopiedElements = 128;
/// Folding a vector into one number takes as long as several steps along the depth.
constexpr int64_t kMostFoldedVectors = 16;
/// Past this, a strip of columns touches too many pages and too few sets of the cache.
constexpr int64_t kLargestUnpanelledBytes = 256 << 10;

/// If so, the Emitter moves its copy out of the loop.
bool staysForManyTrips(const Graph& graph, const Node& node, Value operand) {
  constexpr double kFewestTrips = 8;
  const Node* owner = graph.owner(node.parent);
  if (owner == nullptr || owner->kind() != OpKind::loop || isMadeIn(graph, operand, node.parent))
    return false;
  const LoopView loop(graph, *owner);
  const Tensor* limit = loop.isBounded() ? graph.constant(loop.limit()) : nullptr;
  return limit == nullptr || limit->view().at(0).real() >= kFewestTrips;
}

class Arranger {
 public:
  Arranger(const Node& node, const MatmulWork& work, Terms operands, const code::Target& target)
      : node_(node),
        work_(work),
        operands_(std::move(operands)),
        target_(target),
        width_(target.widthFor(static_cast<int64_t>(byteSize(work.dtype)))) {}

  Term arrange(const Graph& source) const {
    for (const size_t factor : {1, 0}) {
      if (paysToTranspose(factor, staysForManyTrips(source, node_, node_.operands[factor])))
        return withTransposed(factor);
    }
    return paysToPanel() ? withPanels() : Term{};
  }

 private:
  /// The size of the factor's axis that is not summed over.
  int64_t outerOf(size_t factor) const { return factor == 0 ? work_.rows : work_.columns; }
  bool liesAlongDepth(size_t factor) const {
    return outerOf(factor) == 1 || (factor == 0 ? !work_.transposeA : work_.transposeB);
  }

  bool paysToTranspose(size_t factor, bool isReused) const {
    const int64_t outer = outerOf(factor), other = outerOf(1 - factor), depth = work_.depth;
    if (outer <= kThin || outer * depth < kFewestCopiedElements || outer * depth > target_.largestFactor)
      return false;
    if (!isReused && other < kFewestSharingRows) return false;
    // A tall matrix times a vector: the vectors had better run along its long axis, be that the depth.
    if (!liesAlongDepth(factor))
      return other <= kThin && outer <= kMostFoldedVectors / 2 * width_ && depth >= 4 * outer;
    const bool givesColumns = factor == 1 || other <= kThin;
    return givesColumns && outer >= width_ && depth <= kMostFoldedVectors * width_ && depth < 4 * outer;
  }

  Term withTransposed(size_t factor) const {
    Terms operands = operands_;
    operands[factor] = packed(transposeMatrices(operands[factor]));
    const char* flag = kTransposeFlags[factor];
    return multiply(operands, Attrs(node_.attrs).setFlag(flag, !node_.attrs.flag(flag)));
  }

  /// The columns that the generator takes at once.
  int64_t panelWidth() const { return int64_t{width_} * (target_.vectorRegisters >= 32 ? 4 : 2); }

  bool paysToPanel() const {
    const int64_t elements = work_.depth * work_.columns;
    return operands_[1].rank() == 2 && !work_.transposeB && work_.rows >= 4 * kFewestSharingRows &&
           work_.depth >= 4 * kFewestSharingRows && work_.columns % panelWidth() == 0 &&
           work_.columns > panelWidth() && elements <= target_.largestFactor &&
           elements * static_cast<int64_t>(byteSize(work_.dtype)) > kLargestUnpanelledBytes;
  }

  /// A batch of products, one for each strip of columns.
  Term withPanels() const {
    const Shape strips{work_.depth, work_.columns / panelWidth(), panelWidth()};
    const Term panels = packed(transpose(reshape(operands_[1], strips), {1, 0, 2}));
    const Term products = multiply({raiseRank(operands_[0], 3), panels}, node_.attrs);
    return reshape(transpose(products, {1, 0, 2}), {work_.rows, work_.columns});
  }

  Term multiply(const Terms& operands, const Attrs& attrs) const {
    return operands[0].emitter->emit(primitiveOf(node_), operands, attrs);
  }

  const Node& node_;
  const MatmulWork& work_;
  Terms operands_;
  const code::Target& target_;
  int32_t width_;
};

}  // namespace

Term withArrangedFactors(const Graph& source, const Node& node, Rewriter& pass, const code::Target& target) {
  if (target.vectorBytes == 0 || node.lanes) return {};
  const std::optional<Traversal> traversal = traversalOf(source, node);
  if (!traversal || traversal->kind != Traversal::Kind::product) return {};
  const auto work = std::get<MatmulWork>(primitiveOf(node).step(signatureOf(source, node)));
  if (!isFloat(work.dtype)) return {};
  return Arranger(node, work, pass.get(node.operands), target).arrange(source);
}

}  // namespace gyre::core
