#include "generate/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/lists.hpp"

namespace gyre::core::code {
namespace {

/// With no more operations than this in all, no loop is left. Its tensors can then stay in registers.
constexpr double kMostUnrolledOperations = 400;
/// Each cut copies the body once or twice.
constexpr size_t kMostCutPieces = 8;
constexpr double kShortBody = 24, kLongestCutBody = 150;
/// With fewer, more threads gain more than wider accesses do.
constexpr double kFewestPointsForWideThreads = 1 << 17;

class Chooser {
 public:
  Chooser(std::vector<Loop> loops, const Sketch& sketch, const Target& target)
      : sketch_(sketch), target_(target), width_(target.widthFor(sketch.effort.elementBytes)) {
    std::stable_partition(loops.begin(), loops.end(), [](const Loop& loop) { return !loop.isReduced; });
    tiling_.loops = std::move(loops);
    if (target.hasThreadPerShare && points() < kFewestPointsForWideThreads) width_ = 1;
    findDependences();
  }

  Tiling choose() {
    double least = sketch_.effort.operations;
    for (size_t loop = 0; width_ > 1 && loop < loops().size(); ++loop) {
      // Ties go to the inner loop, which is kinder to the cache.
      const double cost = costAlong(loop) * (1 - 0.01 * static_cast<double>(loops()[loop].axis));
      if (cost >= 0.9 * sketch_.effort.operations || cost >= least) continue;
      least = cost;
      tiling_.vector = loop;
    }
    tiling_.time = least * kOperationCost * (sketch_.isProduct ? 0.25 : 1);
    for (const Loop& loop : loops()) tiling_.time *= static_cast<double>(loop.pieces.size);
    if (tiling_.vector) choosePieces(loops()[*tiling_.vector]);
    for (size_t loop = 0; loop < loops().size(); ++loop) {
      if (loop != tiling_.vector) cutAroundFormula(loop);
    }
    for (const Survey::Crossing& crossing : sketch_.survey.crossings) tiling_.cutsAllJoins &= isCut(crossing);

    double operations = sketch_.effort.operations;
    for (size_t loop = 0; loop < loops().size(); ++loop)
      operations *=
          std::ceil(static_cast<double>(loops()[loop].pieces.size) / (loop == tiling_.vector ? width_ : 1));
    for (Loop& loop : loops())
      loop.pieces.unrolled = operations <= kMostUnrolledOperations && !target_.hasThreadPerShare;

    // A product keeps a strip of columns in the cache, and passes all the rows by it.
    if (sketch_.isProduct && tiling_.rows && !loops()[*tiling_.vector].isReduced &&
        *tiling_.rows < *tiling_.vector) {
      std::swap(loops()[*tiling_.rows], loops()[*tiling_.vector]);
      std::swap(tiling_.rows, tiling_.vector);
    }
    return std::move(tiling_);
  }

 private:
  std::vector<Loop>& loops() { return tiling_.loops; }
  double points() const {
    double count = 1;
    for (const Loop& loop : tiling_.loops) count *= static_cast<double>(loop.pieces.size);
    return count;
  }
  Id unknownOf(size_t loop) const { return sketch_.unknowns[tiling_.loops[loop].axis]; }

  void findDependences() {
    dependences_.resize(sketch_.code.draft().statements.size());
    for (size_t loop = 0; loop < loops().size(); ++loop)
      dependences_[static_cast<size_t>(unknownOf(loop))] = 1U << loop;
    for (Id id = 0; id < sketch_.code.draft().size(); ++id) {
      sketch_.code[id].forEachUse(
          [&](Id use) { dependences_[static_cast<size_t>(id)] |= dependences_[static_cast<size_t>(use)]; });
    }
  }

  /// The loops that an index varies with, as bits.
  uint32_t loopsOf(const Index& index, Id except = kNoId) const {
    uint32_t bits = 0;
    for (const Summand& summand : index.summands)
      bits |= summand.id == except ? 0 : dependences_[static_cast<size_t>(summand.id)];
    return bits;
  }

  /// How far apart its elements would lie with vectors along a loop. Nothing if they would be gathered.
  std::optional<int64_t> spacingOf(const Access& access, size_t loop) const {
    if ((loopsOf(access.index, unknownOf(loop)) >> loop & 1) != 0) return {};
    const int64_t spacing = std::abs(access.index.factorOf(unknownOf(loop)));
    return spacing > 1 && isComplex(access.dtype) ? 2 * spacing : spacing;
  }

  /// The operations that an access takes beyond one.
  double penaltyOf(const Access& access, size_t loop, double filled) {
    const std::optional<int64_t> spacing = spacingOf(access, loop);
    if (spacing && *spacing <= 1) return 0;
    double penalty =
        spacing && *spacing <= std::min(width_, 8) ? static_cast<double>(*spacing) : 1.5 * filled;
    // It leaves the loops that it does not vary with.
    for (auto inner = static_cast<size_t>(std::bit_width(loopsOf(access.index))); inner < loops().size();
         ++inner)
      penalty /= static_cast<double>(loops()[inner].pieces.size);
    return penalty;
  }

  /// In operations for each element.
  double costAlong(size_t loop) {
    const auto size = static_cast<double>(loops()[loop].pieces.size);
    const double filled = size / std::ceil(size / width_);
    double cost = sketch_.effort.operations;
    for (const Access& access : joined(sketch_.survey.loads, sketch_.stores))
      cost += penaltyOf(access, loop, filled);
    cost /= filled;
    if (!loops()[loop].isReduced) return cost;
    double folding = 2 * std::log2(width_) * static_cast<double>(sketch_.totals);
    for (const Loop& each : loops()) folding /= each.isReduced ? static_cast<double>(each.pieces.size) : 1;
    return cost + folding;
  }

  void choosePieces(Loop& loop) {
    if (target_.hasThreadPerShare) {
      loop.pieces.width = static_cast<int32_t>(std::min<int64_t>(width_, loop.pieces.size));
      return chooseCuts(loop);
    }
    const int64_t size = loop.pieces.size, vectors = (size + width_ - 1) / width_;
    const std::vector<Access> accesses = joined(sketch_.survey.loads, sketch_.stores);
    const bool isScattered = std::any_of(accesses.begin(), accesses.end(), [&](const Access& access) {
      return penaltyOf(access, *tiling_.vector, width_) > width_ / 2.0;
    });
    int32_t together = isScattered ? 1 : interleavingFor(sketch_.effort, target_);
    const bool isShort = sketch_.effort.operations <= kShortBody && !isScattered;
    if (sketch_.totals > 0 && isShort) together = sketch_.totals <= 2 ? 4 : 2;
    if (sketch_.totals > 0 && isShort && (sketch_.isProduct || loop.isReduced)) chooseRows(together, vectors);

    // A last piece that is much narrower is not worth a copy of the body.
    const int64_t width = std::max<int64_t>(together * width_, 4);
    loop.pieces.width = static_cast<int32_t>(size <= width + width / 2 && size <= kMostWidth && !tiling_.rows
                                                 ? size
                                                 : std::min<int64_t>({width, size, kMostWidth}));
    chooseCuts(loop);

    constexpr int32_t kBusyTotals = 8, kMostTerms = 4;
    const int64_t chains =
        (loop.pieces.width + width_ - 1) / width_ * (tiling_.rows ? loops()[*tiling_.rows].pieces.width : 1);
    if (sketch_.onlyReduces && isShort && !loop.isReduced && 2 * chains <= kBusyTotals) {
      tiling_.terms = loops().size() - 1;
      loops().back().pieces.width = kMostTerms;
    }
  }

  void chooseRows(int32_t& together, int64_t vectors) {
    const bool folds = loops()[*tiling_.vector].isReduced;
    for (size_t loop = 0; loop < loops().size(); ++loop) {
      if (!loops()[loop].isReduced && loop != tiling_.vector) tiling_.rows = loop;
    }
    if (!tiling_.rows) {
      // The totals of a product are then all that keeps the arithmetic units busy.
      if (!folds) together = 8;
      return;
    }

    const int64_t registers = target_.vectorRegisters * 3 / 4 / sketch_.totals;
    together = static_cast<int32_t>(std::min<int64_t>(vectors, folds || registers < 16 ? 2 : 4));
    Pieces& rows = loops()[*tiling_.rows].pieces;
    const int64_t most = std::clamp<int64_t>(registers / together, 1, folds ? 4 : 8);
    rows.width = static_cast<int32_t>(std::min(most, rows.size));
    for (int32_t even = rows.width; 3 * even >= 2 * most; --even) {
      if (rows.size % even != 0) continue;
      rows.width = even;
      break;
    }
  }

  /// The entry of a loop at which a join's segments change, if that depends on this loop alone.
  std::optional<int64_t> cutOf(const Survey::Crossing& crossing, size_t loop) const {
    const Index& index = crossing.index;
    const int64_t factor = index.factorOf(unknownOf(loop));
    if (factor == 0 || index.summands.size() != 1) return {};
    const int64_t cut = factor > 0 ? (crossing.border - index.constant + factor - 1) / factor
                                   : (index.constant - crossing.border) / -factor + 1;
    return cut > 0 && cut < tiling_.loops[loop].pieces.size ? cut : 0;
  }

  bool isCut(const Survey::Crossing& crossing) const {
    for (size_t loop = 0; loop < tiling_.loops.size(); ++loop) {
      const std::vector<int64_t>& cuts = tiling_.loops[loop].pieces.cuts;
      if (const auto cut = cutOf(crossing, loop))
        return *cut == 0 || std::count(cuts.begin(), cuts.end(), *cut) > 0;
    }
    return false;
  }

  /// Where a formula fills the interior and something else the edges, as after `set`, each part gets its own
  /// code. Rows that are only loaded are chosen by their address instead.
  void cutAroundFormula(size_t loop) {
    std::set<int64_t> cuts;
    bool isComputed = false;
    for (const Survey::Crossing& crossing : sketch_.survey.crossings) {
      const int64_t cut = cutOf(crossing, loop).value_or(0);
      if (cut > 0) cuts.insert(cut);
      isComputed |= cut > 0 && crossing.isComputed;
    }
    if (isComputed && cuts.size() <= 2 && sketch_.totals == 0 && sketch_.effort.operations <= kLongestCutBody)
      loops()[loop].pieces.cuts.assign(cuts.begin(), cuts.end());
  }

  /// Splits the interior from the borders, so that the interior has plain loads.
  void chooseCuts(Loop& loop) {
    std::vector<int64_t> cutPieces;
    for (const Survey::Crossing& crossing : sketch_.survey.crossings) {
      const int64_t cut = cutOf(crossing, *tiling_.vector).value_or(0);
      if (cut == 0) continue;
      if (std::find(cutPieces.begin(), cutPieces.end(), cut / loop.pieces.width) == cutPieces.end()) {
        if (cutPieces.size() == kMostCutPieces) continue;
        cutPieces.push_back(cut / loop.pieces.width);
      }
      loop.pieces.cuts.push_back(cut);
    }
  }

  const Sketch& sketch_;
  const Target& target_;
  int32_t width_;
  Tiling tiling_;
  std::vector<uint32_t> dependences_;
};

}  // namespace

int32_t interleavingFor(const Effort& effort, const Target& target) {
  // The processor overlaps short chains by itself. Each further vector is more code to compile.
  constexpr double kLongChain = 28, kLongestUnspilled = 100, kLongestRepeated = 300, kLongestDoubled = 1000;
  if (target.vectorBytes == 0) return 1;
  const bool waits = effort.chain >= kLongChain && target.vectorBytes <= 32;
  if (effort.operations > kLongestRepeated) return waits && effort.operations <= kLongestDoubled ? 2 : 1;
  // An engine does not reorder instructions to save registers.
  if (target.vectorBytes <= 16) return effort.operations <= (waits ? kLongestUnspilled : kShortBody) ? 4 : 2;
  return waits ? 4 : 2;
}

std::vector<Loop> mergeLoops(std::vector<Loop> loops, const Sketch& sketch) {
  std::vector<Index> free = sketch.survey.counted;
  for (const Access& access : joined(sketch.survey.loads, sketch.stores)) free.push_back(access.index);
  const std::vector<Index>& confined = sketch.survey.confined;

  for (size_t inner = loops.size(); inner-- > 1;) {
    const Id first = sketch.unknowns[loops[inner - 1].axis], second = sketch.unknowns[loops[inner].axis];
    const auto continues = [&](const Index& index) {
      return index.factorOf(first) == index.factorOf(second) * loops[inner].pieces.size;
    };
    const auto usesEither = [&](const Index& index) {
      return index.factorOf(first) != 0 || index.factorOf(second) != 0;
    };
    if (loops[inner - 1].isReduced != loops[inner].isReduced ||
        !std::all_of(free.begin(), free.end(), continues) ||
        std::any_of(confined.begin(), confined.end(), usesEither)) {
      continue;
    }
    loops[inner].pieces.size *= loops[inner - 1].pieces.size;
    loops.erase(loops.begin() + static_cast<ptrdiff_t>(inner - 1));
  }
  return loops;
}

Tiling chooseTiling(std::vector<Loop> loops, const Sketch& sketch, const Target& target) {
  return Chooser(std::move(loops), sketch, target).choose();
}

}  // namespace gyre::core::code
