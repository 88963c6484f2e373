#include "ops/subscripts.hpp"

#include <charconv>
#include <cstring>

#include "ops/index.hpp"
#include "ops/internal.hpp"

namespace gyre::core {
namespace {

constexpr size_t kLongestIndex = 4096, kLongestQuotedIndex = 80;
/// Past any axis, and far from overflow in sums of sizes.
constexpr int64_t kLargestSubscript = int64_t{1} << 53;

struct Subscript {
  enum class Kind : uint8_t { slice, number, array, newAxis, ellipsis };

  Kind kind = Kind::slice;
  std::optional<Size> start, stop;  ///< a number is in `start`
  int64_t step = 1;
  Term array;

  bool picks() const { return kind == Kind::number || kind == Kind::array; }
  bool takesAxis() const { return picks() || kind == Kind::slice; }
};

class SubscriptReader {
 public:
  SubscriptReader(Emitter& emitter, std::string_view index, const std::string& quoted, const Terms& arrays)
      : emitter_(emitter), rest_(index), quoted_(quoted), arrays_(arrays) {}

  std::vector<Subscript> read() {
    std::vector<Subscript> items;
    while (!atEnd()) {
      items.push_back(item());
      if (!atEnd() && !accept(",")) expect("a comma");
    }
    if (used_ != arrays_.size()) refuseArrays();
    return items;
  }

 private:
  bool atEnd() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  bool accept(std::string_view word) {
    if (atEnd() || !rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  [[noreturn]] void expect(const char* wanted) const {
    refuse(emitter_, ErrorCode::value, "cannot read the index ", quoted_, ": it needs ", wanted,
           rest_.empty() ? " at its end" : text(" before '", rest_.substr(0, kLongestQuotedIndex), "'"));
  }

  [[noreturn]] void refuseArrays() const {
    refuse(emitter_, ErrorCode::value, "the index ", quoted_, " needs one tensor for each ?, but has ",
           arrays_.size());
  }

  std::optional<Size> number() {
    const std::string_view before = rest_;
    const bool isNegative = accept("-");
    if (!isNegative) accept("+");
    atEnd();
    uint64_t size = kLargestSubscript;  // what is left if it overflows
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size).ptr;
    const auto digits = static_cast<size_t>(end - rest_.data());
    rest_ = digits == 0 ? before : rest_.substr(digits);
    if (digits == 0) return {};
    return static_cast<int64_t>(std::min<uint64_t>(size, kLargestSubscript)) * (isNegative ? -1 : 1);
  }

  std::optional<Size> bound() { return accept("None") ? std::nullopt : number(); }

  /// After the `[` of a list of numbers.
  Term list() {
    std::vector<double> numbers;
    while (!accept("]")) {
      const std::optional<Size> next = number();
      if (!next) expect("a whole number or ]");
      numbers.push_back(toDouble(*next));
      if (!accept(",") && !rest_.starts_with(']')) expect("a comma or ]");
    }
    auto data = std::make_shared<Tensor>(Type{DType::float64, {std::ssize(numbers)}});
    std::copy(numbers.begin(), numbers.end(), reinterpret_cast<double*>(data->data()));
    return emitter_.constant(std::move(data));
  }

  Subscript item() {
    using Kind = Subscript::Kind;
    if (accept("...")) return {Kind::ellipsis};
    if (accept("[")) return {.kind = Kind::array, .array = list()};
    if (accept("?")) {
      if (used_ == arrays_.size()) refuseArrays();
      return {.kind = Kind::array, .array = arrays_[used_++]};
    }
    const bool isNone = accept("None") || accept("newaxis");
    Subscript slice{Kind::slice, isNone ? std::nullopt : number()};
    if (!accept(":")) {
      if (!isNone && !slice.start) expect("a whole number, a slice, ... or None");
      return {isNone ? Kind::newAxis : Kind::number, slice.start};
    }
    slice.stop = bound();
    if (accept(":")) slice.step = bound().value_or(1).value();
    if (slice.step == 0) refuse(emitter_, ErrorCode::value, "the index ", quoted_, " has a step of 0");
    return slice;
  }

  Emitter& emitter_;
  std::string_view rest_;
  const std::string& quoted_;
  const Terms& arrays_;
  size_t used_ = 0;
};

/// With each `?` as the number or the type that it stands for.
std::string quotedIndex(std::string_view index, const Terms& arrays) {
  std::string quoted = "'";
  auto array = arrays.begin();
  for (const char letter : index.substr(0, kLongestQuotedIndex)) {
    if (letter != '?' || array == arrays.end()) {
      quoted += letter;
      continue;
    }
    const auto number = array->rank() == 0 ? array->emitter->uniformValue(*array) : std::nullopt;
    quoted += number ? text(number->real()) : text(array->type());
    ++array;
  }
  return quoted + (index.size() > kLongestQuotedIndex ? "…'" : "'");
}

/// Puts a whole slice for each axis that is not named after the ellipsis, which stays.
void nameAllAxes(std::vector<Subscript>& items, Term x, const std::string& quoted) {
  const auto isEllipsis = [](const Subscript& item) { return item.kind == Subscript::Kind::ellipsis; };
  if (std::count_if(items.begin(), items.end(), isEllipsis) > 1)
    refuse(*x.emitter, ErrorCode::value, "the index ", quoted, " has more than one ...");
  const auto named =
      std::count_if(items.begin(), items.end(), [](const Subscript& item) { return item.takesAxis(); });
  if (named > x.rank()) {
    refuse(*x.emitter, ErrorCode::shape, "the index ", quoted, " is for ", named,
           named == 1 ? " axis" : " axes", ", but the tensor is ", x.type());
  }
  items.insert(std::find_if(items.begin(), items.end(), isEllipsis), static_cast<size_t>(x.rank() - named),
               {});
}

Subscripts::Axis axisOf(const Subscript& item, Term x, int axis, IndexMode mode, const std::string& quoted) {
  const Size length = x.shape()[axis];
  if (!item.picks()) return {spanOfSlice(length, item.start, item.stop, item.step)};
  Emitter& emitter = *x.emitter;
  std::optional<Size> known = item.start;
  Term indices = item.array;
  if (known && mode != IndexMode::raise) indices = bareNumber(emitter, toDouble(*known));
  if (indices) {
    indices = checkIndices(indices, length, mode);
    const auto value = indices.rank() == 0 ? emitter.uniformValue(indices) : std::nullopt;
    if (!value) return {{0, length}, indices, true};
    known = static_cast<int64_t>(value->real());
  }
  const Size start = *known < 0 ? *known + length : *known;
  if (!(start < 0 || start >= length)) return {{start, 1}, {}, true};
  // As in `take`, a tensor that is out of range is an error only if the program gets that far.
  if (item.array) return {{0, length}, indices, true};
  refuse(emitter, ErrorCode::value, "in the index ", quoted, ", ", *item.start, " is out of range for axis ",
         axis, " of ", x.type());
}

}  // namespace

Term checkIndices(Term indices, Size length, IndexMode mode) {
  Emitter& emitter = *indices.emitter;
  if (indices.dtype() == DType::boolean) {
    refuse(emitter, ErrorCode::type, "indices must be whole numbers, but are ", indices.type(),
           "; use where to apply a mask");
  }
  if (mode != IndexMode::raise && length > 0 && !isComplex(indices.dtype())) {
    // Indices that int32 cannot hold are brought into range first, which could hide a fraction.
    if (isFloat(indices.dtype())) {
      indices = guarded(indices, equal(floor(indices), indices), indices, ErrorCode::value,
                        "an index must be a whole number, but is");
    }
    const DType wide = isInteger(indices.dtype()) && length <= INT32_MAX ? indices.dtype() : DType::float64;
    const auto number = [&](Size size) { return emitter.scalar(wide, toDouble(size)); };
    indices = cast(indices, wide);
    indices = mode == IndexMode::wrap ? mod(indices, number(length))
                                      : minimum(maximum(indices, number(0)), number(length - 1));
  } else if (mode != IndexMode::raise && length.isOpen() && !isComplex(indices.dtype())) {
    return emitter.placeholder({DType::int32, indices.shape()});
  }
  return castExactly(indices, DType::int32, "an index");
}

void requireInRange(Term x, int axis, Term indices, Size window) {
  Emitter& emitter = *x.emitter;
  const Size length = x.shape()[axis];
  const Term start = fromStart(indices, length);
  const Term fits = lessEqual(start, sizeTerm(emitter, length - window));
  // A guard shows the index, but is dropped unless an effect uses it.
  const Term isInRange = logicalAnd(lessEqual(sizeTerm(emitter, 0), start), fits);
  require(guarded(isInRange, isInRange, indices, ErrorCode::value, "index ",
                  text(" is out of range for axis ", axis, " of ", x.type())),
          ErrorCode::value, "an index is out of range");
}

Span spanOfSlice(Size length, std::optional<Size> start, std::optional<Size> stop, int64_t step) {
  const Size lowest = step > 0 ? 0 : -1, highest = length + lowest;
  const auto clamped = [&](Size given) {
    return min(max(given < 0 ? given + length : given, lowest), highest);
  };
  const Size first = start ? clamped(*start) : (step > 0 ? lowest : highest);
  const Size end = stop ? clamped(*stop) : (step > 0 ? highest : lowest);
  const Size distance = max(step > 0 ? end - first : first - end, Size(0));
  return {first, (distance - 1) / std::abs(step) + 1, step};
}

Subscripts checkSubscripts(const Arguments& arguments, const Terms& arrays) {
  Emitter& emitter = arguments.emitter;
  const Term x = arguments.operands[0];
  const std::string_view index = arguments.attrs.text("index");
  const auto mode = static_cast<IndexMode>(checkChoice(arguments, "mode"));
  Subscripts all{.isInRange = mode != IndexMode::raise, .quoted = quotedIndex(index, arrays)};
  if (index.size() > kLongestIndex)
    refuse(emitter, ErrorCode::limit, "the index ", all.quoted, " is longer than ", kLongestIndex,
           " characters");
  std::vector<Subscript> items = SubscriptReader(emitter, index, all.quoted, arrays).read();
  nameAllAxes(items, x, all.quoted);

  // As in NumPy, the picked axes take the place of the items that pick, or go first if others lie between.
  int runs = 0, slices = 0, place = 0;
  for (size_t at = 0; at < items.size(); ++at) {
    const Subscript& item = items[at];
    if (item.picks() && (at == 0 || !items[at - 1].picks())) {
      place = ++runs == 1 ? all.shape.rank() : 0;
      all.slicesBeforePicked = runs == 1 ? slices : 0;
    }
    if (item.kind == Subscript::Kind::newAxis) all.shape.push_back(1);
    if (!item.takesAxis()) continue;
    all.axes.push_back(axisOf(item, x, static_cast<int>(all.axes.size()), mode, all.quoted));
    if (!item.picks()) {
      all.shape.push_back(all.axes.back().span.count);
      ++slices;
    } else if (item.array && !broadcastInto(all.picked, item.array.shape())) {
      refuse(emitter, ErrorCode::shape, "in the index ", all.quoted, ", cannot broadcast ", item.array.type(),
             " with the shape ", all.picked, " of the indices before it");
    }
  }
  all.shape = all.shape.axes(0, place) + all.picked + all.shape.axes(place, all.shape.rank());
  checkShape(emitter, all.shape);
  return all;
}

}  // namespace gyre::core
