#include "ops/contraction_order.hpp"

#include <bit>
#include <limits>

namespace gyre::core {
namespace {

/// The search takes 3^n steps.
constexpr size_t kMostFactorsSearched = 10;

class OrderSearch {
 public:
  OrderSearch(const std::vector<LabelSet>& factors, LabelSet result, const LabelSizes& sizes)
      : result_(result), sizes_(sizes) {
    for (const LabelSet labels : factors) left_.push_back({left_.size(), labels});
  }

  /// Each time takes the pair that costs least, or else the one that frees the most memory. Chains need the
  /// first rule, and networks the second.
  void reduceGreedily(bool byCost) {
    while (left_.size() > kMostFactorsSearched) {
      // The labels that at least one, two and three of the factors have.
      LabelSet once = 0, twice = 0, thrice = 0;
      for (const Factor& factor : left_) {
        thrice |= twice & factor.labels;
        twice |= once & factor.labels;
        once |= factor.labels;
      }
      const auto product = [&](LabelSet a, LabelSet b) {
        return (a | b) & (result_ | thrice | (twice & (a ^ b)));
      };
      Pairing best{0, 1};
      double least = std::numeric_limits<double>::infinity();
      for (size_t second = 1; second < left_.size(); ++second) {
        for (size_t first = 0; first < second; ++first) {
          const LabelSet a = left_[first].labels, b = left_[second].labels;
          // An outer product only puts work off.
          if ((a & b) == 0 && a != 0 && b != 0 && twice != 0) continue;
          const double score =
              byCost ? costOf(a | b, product(a, b)) : entriesOf(product(a, b)) - entriesOf(a) - entriesOf(b);
          if (score < least) best = {first, second};
          if (score < least) least = score;
        }
      }
      Factor &kept = left_[best.place], gone = left_[best.other];
      cost += costOf(kept.labels | gone.labels, product(kept.labels, gone.labels));
      kept.labels = product(kept.labels, gone.labels);
      order.push_back({kept.place, gone.place});
      left_.erase(left_.begin() + static_cast<std::ptrdiff_t>(best.other));
    }
  }

  /// Finds the cheapest way to multiply each subset of the factors, from those of its two parts.
  void finishOptimally() {
    const size_t all = (size_t{1} << left_.size()) - 1;
    std::vector<Subset> subsets(all + 1);
    for (size_t set = 1; set <= all; ++set)
      subsets[set].touched = subsets[set & (set - 1)].touched | left_[std::countr_zero(set)].labels;
    for (size_t set = 1; set <= all; ++set) {
      Subset& subset = subsets[set];
      subset.labels = subset.touched & (result_ | subsets[all ^ set].touched);
      const size_t allButFirst = set & (set - 1);
      for (size_t part = allButFirst; part != 0; part = (part - 1) & allButFirst) {
        const Subset &a = subsets[set ^ part], &b = subsets[part];
        const double total = a.cost + b.cost + costOf(a.labels | b.labels, subset.labels);
        if (subset.secondPart != 0 && total > subset.cost) continue;
        subset.cost = total;
        subset.secondPart = part;
      }
    }
    cost += subsets[all].cost;
    listPairings(subsets, all);
  }

  std::vector<Pairing> order;
  double cost = 0;

 private:
  struct Factor {
    size_t place;
    LabelSet labels;
  };
  struct Subset {
    LabelSet touched = 0;  ///< what its factors have
    LabelSet labels = 0;   ///< what their product keeps
    double cost = 0;
    size_t secondPart = 0;
  };

  double entriesOf(LabelSet labels) const {
    double entries = 1;
    for (; labels != 0; labels &= labels - 1) entries *= sizes_[std::countr_zero(labels)];
    return entries;
  }

  /// In multiplications. Storing an entry takes about as long as several.
  double costOf(LabelSet involved, LabelSet kept) const { return entriesOf(involved) + 4 * entriesOf(kept); }

  /// Gives the place where the subset's product ends up.
  size_t listPairings(const std::vector<Subset>& subsets, size_t set) {
    const size_t second = subsets[set].secondPart;
    if (second == 0) return left_[std::countr_zero(set)].place;
    const size_t place = listPairings(subsets, set ^ second), other = listPairings(subsets, second);
    order.push_back({place, other});
    return place;
  }

  LabelSet result_;
  const LabelSizes& sizes_;
  std::vector<Factor> left_;
};

}  // namespace

std::vector<Pairing> contractionOrder(const std::vector<LabelSet>& factors, LabelSet result,
                                      const LabelSizes& sizes) {
  const auto search = [&](bool byCost) {
    OrderSearch attempt(factors, result, sizes);
    attempt.reduceGreedily(byCost);
    attempt.finishOptimally();
    return attempt;
  };
  const OrderSearch first = search(true);
  if (factors.size() <= kMostFactorsSearched) return first.order;
  const OrderSearch second = search(false);
  return (second.cost < first.cost ? second : first).order;
}

}  // namespace gyre::core
