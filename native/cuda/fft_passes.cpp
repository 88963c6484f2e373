#include "cuda/fft_passes.hpp"

#include <algorithm>

namespace gyre::core::cuda {
namespace {

using fft::Kind;

/// Up to this many interleaved batches are launched one by one, which is cheaper than two transposes.
constexpr int64_t kMostRepeats = 8;

/// Up to three neighbouring axes that are transformed together, in an array [outer, sizes..., inner].
struct Group {
  int64_t outer = 1, inner = 1;
  std::vector<int64_t> sizes;
  bool real = false;  ///< its last axis is the real one

  int64_t points() const {
    int64_t product = 1;
    for (const int64_t size : sizes) product *= size;
    return product;
  }
  int64_t bins() const { return real ? points() / sizes.back() * (sizes.back() / 2 + 1) : points(); }
};

class PassPlanner {
 public:
  PassPlanner(const fft::Problem& problem, FftOperands operands)
      : problem_(problem),
        operands_(operands),
        realBytes_(problem.doublePrecision ? 8 : 4),
        realAxis_(problem.realAxis()) {
    for (int axis = 0; axis < static_cast<int>(problem.shape.size()); ++axis) {
      points_ *= problem.shape[static_cast<size_t>(axis)];
      bins_ *= spectrumSize(axis);
    }
    findGroups();
  }

  FftPasses plan() {
    const bool toReal = problem_.kind == Kind::realInverse;
    const bool fromReal = problem_.kind == Kind::realForward;
    const Area output = operands_.directOutput ? Area::output : Area::stagedOutput;
    // An inverse real transform of one axis begins with a copy of its own.
    if (!operands_.directInput && !(toReal && complexGroups_.empty()))
      scaleInto(Area::stagedInput, fromReal ? points_ : 2 * bins_, 1);
    if (fromReal) forwardReal(output);
    for (const Group& group : complexGroups_) transform(group, toReal ? Area::spectrum : output);
    if (toReal) inverseReal(output);
    const double scale = toReal ? 1 : problem_.scale;
    if (at_ != Area::output || scale != 1) scaleInto(Area::output, toReal ? points_ : 2 * bins_, scale);
    return std::move(result_);
  }

 private:
  int64_t spectrumSize(int axis) const {
    const int64_t size = problem_.shape[static_cast<size_t>(axis)];
    return axis == realAxis_ ? size / 2 + 1 : size;
  }

  bool isTransformed(int axis) const { return std::ranges::count(problem_.axes, axis) != 0; }

  /// From the fastest axis outwards. Axes of length 1 need no transform, and do not part their neighbours.
  void findGroups() {
    int64_t inner = 1;
    Group* open = nullptr;
    complexGroups_.reserve(problem_.shape.size());
    for (int axis = static_cast<int>(problem_.shape.size()) - 1; axis >= 0; inner *= spectrumSize(axis--)) {
      const int64_t size = problem_.shape[static_cast<size_t>(axis)];
      if (size == 1 && axis != realAxis_) continue;
      if (!isTransformed(axis)) {
        open = nullptr;
        continue;
      }
      if (axis == realAxis_ || open == nullptr || open->sizes.size() == 3) {
        open = axis == realAxis_ ? &realGroup_ : &complexGroups_.emplace_back();
        *open = {1, inner, {}, axis == realAxis_};
      }
      open->sizes.insert(open->sizes.begin(), size);
      open->outer = bins_ / inner / spectrumSize(axis);
      // An inverse real transform of several axes would need its input made symmetric. One by one, they give
      // what NumPy gives for any input.
      if (axis == realAxis_ && (problem_.kind == Kind::realInverse || size == 1)) open = nullptr;
    }
  }

  template <class Action>
  void add(Area to, int64_t numbers, const Action& action) {
    result_.passes.push_back({at_, to, action});
    int64_t& bytes = result_.bytes[static_cast<size_t>(to)];
    bytes = std::max(bytes, numbers * realBytes_);
    at_ = to;
  }

  void scaleInto(Area to, int64_t numbers, double scale) {
    add(to, numbers,
        ConvertArguments{.extent = {nullptr, 1, numbers}, .scale = scale, .fromParts = 1, .toParts = 1});
  }

  void forwardReal(Area to) {
    if (realGroup_.points() > 1) return transform(realGroup_, to);
    add(to, 2 * bins_,
        ConvertArguments{.extent = {nullptr, 1, bins_}, .scale = 1, .fromParts = 1, .toParts = 2});
  }

  /// cuFFT destroys its input, and misreads imaginary parts that a real signal's spectrum cannot have. They
  /// are removed in place if that is allowed, and otherwise on the way to a copy. Either pass also scales.
  void inverseReal(Area to) {
    const int64_t size = realGroup_.points();
    ConvertArguments copy{
        .extent = {nullptr, 1, bins_}, .scale = problem_.scale, .fromParts = 2, .toParts = 1};
    if (size == 1) return add(to, points_, copy);
    copy.toParts = 2;
    copy.bins = size / 2 + 1;
    copy.nyquist = size % 2 == 0 ? size / 2 : 0;
    copy.inner = realGroup_.inner;
    const bool isInPlace = at_ != Area::input || (operands_.directInput && operands_.mayDestroyInput);
    if (isInPlace && problem_.scale == 1) {
      copy.extent.perLane = bins_ / copy.bins * (copy.nyquist == 0 ? 1 : 2);
      add(at_, 2 * bins_, RealBinsPass{copy});
    } else {
      add(isInPlace ? at_ : Area::spectrum, 2 * bins_, copy);
    }
    transform(realGroup_, to);
  }

  cufftType typeOf(const Group& group) const {
    if (!group.real) return problem_.doublePrecision ? CUFFT_Z2Z : CUFFT_C2C;
    if (problem_.kind == Kind::realForward) return problem_.doublePrecision ? CUFFT_D2Z : CUFFT_R2C;
    return problem_.doublePrecision ? CUFFT_Z2D : CUFFT_C2R;
  }

  void transform(const Group& group, Area to) {
    const bool forward = !isInverse(problem_.kind);
    LibraryPass pass{{typeOf(group), static_cast<int>(group.sizes.size())},
                     forward ? CUFFT_FORWARD : CUFFT_INVERSE};
    std::ranges::copy(group.sizes, pass.layout.sizes.begin());
    const bool fromReal = group.real && forward;
    const bool toReal = group.real && !forward;
    const int64_t numbers = toReal ? points_ : 2 * bins_;
    pass.layout.batch = group.outer * group.inner;
    if (group.inner == 1) return add(to, numbers, pass);

    // Repeats would leave real data misaligned.
    if (group.outer <= (group.real ? 1 : kMostRepeats)) {
      pass.layout.batch = group.inner;
      pass.layout.interleaved = true;
      pass.repeats = group.outer;
      pass.repeatBytes = group.points() * group.inner * 2 * realBytes_;
      return add(to, numbers, pass);
    }

    add(Area::exchanged, fromReal ? points_ : 2 * bins_,
        TransposePass{group.outer, fromReal ? group.points() : group.bins(), group.inner, !fromReal});
    // Before a forward real transform `spectrum` is not in use, and an inverse one has just left it.
    add(group.real ? Area::spectrum : Area::exchanged, numbers, pass);
    add(to, numbers,
        TransposePass{group.outer, group.inner, toReal ? group.points() : group.bins(), !toReal});
  }

  const fft::Problem& problem_;
  FftOperands operands_;
  int64_t realBytes_;
  std::optional<int> realAxis_;
  int64_t points_ = 1, bins_ = 1;
  Group realGroup_;
  std::vector<Group> complexGroups_;
  Area at_ = Area::input;
  FftPasses result_;
};

}  // namespace

FftPasses planPasses(const fft::Problem& problem, FftOperands operands) {
  return PassPlanner(problem, operands).plan();
}

}  // namespace gyre::core::cuda
