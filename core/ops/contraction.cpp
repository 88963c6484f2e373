#include "ops/contraction.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "ops/diagonals.hpp"
#include "ops/matrices.hpp"

namespace gyre::core {
namespace {

/// Matrices with fewer rows or columns than this are too narrow to multiply well one by one.
constexpr int64_t kLeastStackedSide = 16;

LabelSet setOfLabels(const Labels& labels) {
  LabelSet set = 0;
  for (const int label : labels) set |= LabelSet{1} << label;
  return set;
}

bool hasLabel(LabelSet set, int label) { return (set >> label & 1) != 0; }

/// Those that are in the set, in their order.
Labels labelsAmong(Labels labels, LabelSet set) {
  std::erase_if(labels, [&](int label) { return !hasLabel(set, label); });
  return labels;
}

/// Where each of `some` first stands in `all`.
std::vector<int> placesOfLabels(Labels some, const Labels& all) {
  for (int& label : some) label = static_cast<int>(std::find(all.begin(), all.end(), label) - all.begin());
  return some;
}

/// Sums over the labels that are not `kept`. A sum of bools is true if any is.
LabelledTerm summedDownTo(const LabelledTerm& factor, LabelSet kept) {
  const std::vector<int> axes = placesOfLabels(labelsAmong(factor.labels, ~kept), factor.labels);
  return {(factor.x.dtype() == DType::boolean ? maxOver : sumOver)(factor.x, axes),
          labelsAmong(factor.labels, kept)};
}

/// Drops the axes of size 1, which only broadcast, and takes the diagonal wherever a label is repeated.
LabelledTerm withDistinctLabels(const LabelledTerm& factor) {
  Labels labels;
  Shape shape;
  for (int axis = 0; axis < factor.x.rank(); ++axis) {
    if (factor.x.shape()[axis] == 1) continue;
    labels.push_back(factor.labels[axis]);
    shape.push_back(factor.x.shape()[axis]);
  }
  Term x = reshape(factor.x, shape);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int label = labels[axis], first = placesOfLabels({label}, labels)[0];
    if (first == axis) continue;
    x = diagonalAcross(x, first, axis);
    labels.erase(labels.begin() + axis);
    labels.erase(labels.begin() + first);
    labels.push_back(label);
    axis = 0;
  }
  return {x, labels};
}

}  // namespace

std::optional<int> Contraction::add(Term x, const Labels& labels) {
  const std::vector<int> firsts = placesOfLabels(labels, labels);
  for (int axis = 0; axis < x.rank(); ++axis) {
    Shape common{sizes_[labels[axis]]};
    if (x.shape()[axis] != x.shape()[firsts[axis]] || !broadcastInto(common, {x.shape()[axis]})) return axis;
    sizes_[labels[axis]] = common[0];
  }
  factors_.push_back({x, labels});
  return {};
}

Shape Contraction::shapeOf(const Labels& labels) const {
  Shape shape;
  for (const int label : labels) shape.push_back(sizes_[label]);
  return shape;
}

/// With its axes in this order, and a size of 1 for each label that it lacks.
Term Contraction::arranged(const LabelledTerm& factor, const Labels& order) const {
  const LabelSet own = setOfLabels(factor.labels);
  Shape shape;
  for (const int label : order) shape.push_back(hasLabel(own, label) ? sizes_[label] : 1);
  return reshape(transpose(factor.x, placesOfLabels(labelsAmong(order, own), factor.labels)), shape);
}

/// The last axis stays last, since `matmul` reads a transposed matrix where it lies.
Term Contraction::asMatrices(const LabelledTerm& factor, const Labels& stack, const Labels& rows,
                             const Labels& columns) const {
  const bool isTransposed = contains(rows, factor.labels.back());
  const Labels &outer = isTransposed ? columns : rows, &inner = isTransposed ? rows : columns;
  const Term x = arranged(factor, joined(joined(stack, outer), inner));
  const Term matrices = reshape(x, x.shape().axes(0, static_cast<int>(stack.size())) +
                                       Shape{shapeOf(outer).elements(), shapeOf(inner).elements()});
  return isTransposed ? transposeMatrices(matrices) : matrices;
}

/// A product of entries, with the labels in this order, and its sum. Unlike `matmul`, these fuse.
LabelledTerm Contraction::multiplyEntries(const LabelledTerm& a, const LabelledTerm& b, const Labels& order,
                                          LabelSet kept) const {
  const auto sumOfProducts = [&](Term x, Term y) { return summedDownTo({x * y, order}, kept).x; };
  const Term first = arranged(a, order), second = arranged(b, order);
  const Size count = shapeOf(labelsAmong(order, ~kept)).elements();
  return {first.dtype() == DType::int32 ? exactSumOfProducts(first, second, count, sumOfProducts)
                                        : sumOfProducts(first, second),
          labelsAmong(order, kept)};
}

/// Each label that is not `kept` is in both. The larger factor decides the order of the labels, so that it is
/// the one that need not be copied. The product comes near to the order that is `wanted`, if there is one.
LabelledTerm Contraction::multiplyPair(LabelledTerm a, LabelledTerm b, LabelSet kept,
                                       const Labels& wanted) const {
  if (a.x.shape().elements() < b.x.shape().elements()) std::swap(a, b);
  const LabelSet ofA = setOfLabels(a.labels), ofB = setOfLabels(b.labels);
  const Labels summed = labelsAmong(a.labels, ~kept), onlyB = labelsAmong(b.labels, ~ofA);
  if (summed.empty() && !wanted.empty()) return multiplyEntries(a, b, wanted, kept);
  if (summed.empty() || ofA == ofB) return multiplyEntries(a, b, joined(a.labels, onlyB), kept);

  // If `a` has labels of its own on both sides of the summed ones, to merge them would copy it. Those before
  // become axes of the stack instead, along which `b` broadcasts.
  LabelSet stacked = ofA & ofB & kept;
  const LabelSet leading = setOfLabels(part(a.labels, 0, placesOfLabels(summed, a.labels)[0]));
  if (shapeOf(labelsAmong(a.labels, ~ofB & ~leading)).elements() >= kLeastStackedSide) stacked |= leading;
  const Labels stack = labelsAmong(a.labels, stacked);
  Labels rows = labelsAmong(a.labels, ~ofB & ~stacked), columns = onlyB;

  const Labels free = labelsAmong(wanted, (ofA ^ ofB) & ~stacked);
  if (free.empty() ? hasLabel(kept, a.labels.back()) : hasLabel(ofB, free[0])) {
    std::swap(a, b);
    std::swap(rows, columns);
  }
  const Term first = asMatrices(a, stack, rows, summed), second = asMatrices(b, stack, summed, columns);
  const Labels labels = joined(joined(stack, rows), columns);
  return {reshape(multiplyStacks(first, second), shapeOf(labels)), labels};
}

Term Contraction::sumTo(const Labels& result) const {
  Terms operands;
  for (const LabelledTerm& factor : factors_) operands.push_back(factor.x);
  Emitter& emitter = *operands[0].emitter;
  Type type = promotedType(operands);
  type.shape = shapeOf(result);
  const auto any = [&](bool (*test)(Term)) { return std::any_of(operands.begin(), operands.end(), test); };
  // The order rests on the sizes, and the type on neither.
  if (any([](Term x) { return x.shape().isOpen(); })) return emitter.placeholder(type);
  if (any([](Term x) { return x.shape().elements() == 0; })) return zeros(emitter, type);

  std::vector<LabelledTerm> factors;
  std::vector<LabelSet> sets;
  for (const LabelledTerm& factor : factors_) {
    factors.push_back(withDistinctLabels({promoteTo(factor.x, type), factor.labels}));
    sets.push_back(setOfLabels(factors.back().labels));
  }
  // Leaves the factor at this place the labels that the result or another factor has.
  const auto narrow = [&](size_t place) {
    LabelSet needed = setOfLabels(result);
    for (size_t other = 0; other < sets.size(); ++other) needed |= other == place ? 0 : sets[other];
    return sets[place] &= needed;
  };
  for (size_t place = 0; place < factors.size(); ++place)
    factors[place] = summedDownTo(factors[place], narrow(place));

  LabelSizes sizes{};
  std::transform(sizes_.begin(), sizes_.end(), sizes.begin(), toDouble);
  const std::vector<Pairing> order = contractionOrder(sets, setOfLabels(result), sizes);
  for (const Pairing& pair : order) {
    sets[pair.place] |= std::exchange(sets[pair.other], 0);
    const LabelSet kept = narrow(pair.place);
    factors[pair.place] = multiplyPair(factors[pair.place], factors[pair.other], kept,
                                       &pair == &order.back() ? labelsAmong(result, kept) : Labels{});
  }
  return arranged(factors[0], result).withWeakness(type.weakness);
}

}  // namespace gyre::core
