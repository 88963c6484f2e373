#include "record/type_rules.hpp"

#include <cmath>

#include "base/error.hpp"
#include "graph/variable.hpp"
#include "ops/checks.hpp"

namespace gyre::core {
namespace {

/// Whether every value of one type is a value of the other, or rounds to one as integers do next to floats.
bool widensTo(DType from, DType to) {
  if (from == to || from == DType::boolean) return true;
  if (isInteger(from)) return isInexact(to);
  return isInexact(to) && (isComplex(to) || !isComplex(from)) && (isDouble(to) || !isDouble(from));
}

int checkedAxis(double axis, int rank, const std::string& subject) {
  if (axis != std::floor(axis) || axis < -rank || axis >= rank) {
    fail(ErrorCode::shape, "vmap: axis ", axis, " is out of range for ", subject);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace

std::string pathOf(const Attrs& attrs, size_t index, std::string_view fallback) {
  std::string_view paths = attrs.text("paths");
  for (size_t skipped = 0; skipped < index && !paths.empty(); ++skipped) {
    paths.remove_prefix(std::min(paths.find('\n'), paths.size() - 1) + 1);
  }
  paths = paths.substr(0, paths.find('\n'));
  return paths.empty() ? text(fallback, "[", index, "]") : std::string(paths);
}

void setPaths(Attrs& attrs, const std::vector<std::string>& paths) {
  std::string lines;
  for (const std::string& path : paths) {
    for (const char letter : path) lines += letter == '\n' ? ' ' : letter;
    lines += '\n';
  }
  if (!lines.empty()) attrs.setText("paths", lines);
}

bool takesTypeOf(const Type& value, const Type& place) {
  if (value.dtype == place.dtype) return true;
  if (!value.isWeak()) return false;
  if (isInteger(place.dtype)) return value.weakness == Weakness::whole;
  return isComplex(value.dtype) ? isComplex(place.dtype) : isInexact(place.dtype);
}

void checkState(const Call& loop, size_t index, const Type& state, const Type& next) {
  const bool shapesDiffer = state.shape != next.shape;
  if (!shapesDiffer && takesTypeOf(next, state)) return;
  fail(shapesDiffer ? ErrorCode::shape : ErrorCode::type, loop.op->name, ": ",
       pathOf(loop.attrs, index, "state"), " is ", state, ", but the body returns ", next,
       " for it; a loop's state keeps its shapes and types",
       shapesDiffer ? "" : ", so convert one of them with astype");
}

BranchWords::BranchWords(const Call& cond) {
  if (!cond.attrs.has("case")) return;
  op = "switchCase";
  first = text("branch ", cond.attrs.number("case") - 1);
  second = text("branch ", cond.attrs.number("case"));
}

Type unifyBranches(const Call& cond, size_t index, const Type& first, const Type& second) {
  const bool shapesDiffer = first.shape != second.shape;
  const bool keepsFirst = takesTypeOf(second, first) && (!first.isWeak() || second.isWeak());
  if (shapesDiffer || (!keepsFirst && !takesTypeOf(first, second))) {
    const BranchWords words(cond);
    fail(shapesDiffer ? ErrorCode::shape : ErrorCode::type, words.op, ": ",
         pathOf(cond.attrs, index, "result"), " is ", first, " in ", words.first, ", but ", second, " in ",
         words.second);
  }
  Type type = keepsFirst ? first : second;
  if (type.isWeak()) type.weakness = Weakness::weak;
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    type.shape[axis] = first.shape[axis].isOpen() ? second.shape[axis] : first.shape[axis];
  }
  return type;
}

void checkDifferentiable(std::string_view subject, const Type& type) {
  if (isInexact(type.dtype)) return;
  fail(ErrorCode::type, subject, " is ", type,
       ", but only floats and complex numbers can be differentiated by, not integers or bools; convert it "
       "with astype");
}

bool isDerivativeFor(const Type& given, const Type& primal) {
  return !isInexact(primal.dtype) || takesTypeOf(given, primal) ||
         (primal.isWeak() && widensTo(given.dtype, primal.dtype));
}

void checkDerivative(std::string_view op, std::string_view role, const std::string& path, const Type& primal,
                     const Type& given) {
  const bool shapesDiffer = primal.shape != given.shape;
  if (shapesDiffer || !isDerivativeFor(given, primal)) {
    fail(shapesDiffer ? ErrorCode::shape : ErrorCode::type, op, ": ", path, " is ", primal, ", but its ",
         role, " is ", given);
  }
}

void checkWrite(const Call& write, const Type& value) {
  const Type& held = write.variable->type();
  const bool isWeakFit = value.isWeak() && (isComplex(held.dtype) || !isComplex(value.dtype));
  const bool typeFits = widensTo(value.dtype, held.dtype) || isWeakFit;
  const OpKind kind = write.op->kind;
  const bool shapeFits =
      kind == OpKind::assignAt ||
      (kind == OpKind::assignAdd ? broadcastsTo(value.shape, held.shape) : !(value.shape != held.shape));
  if (!typeFits || !shapeFits) {
    fail(shapeFits ? ErrorCode::type : ErrorCode::shape, write.op->name, ": ", *write.variable, " is ", held,
         ", but the value is ", value, "; a variable keeps its shape and type");
  }
  if (kind == OpKind::assignAdd && held.dtype == DType::boolean) {
    fail(ErrorCode::type, "assignAdd: ", *write.variable, " is ", held, ", which cannot be added to");
  }
}

Size scanLength(const Call& scan, std::optional<Size> length, const std::vector<Type>& xs) {
  if (length && *length < 0) fail(ErrorCode::value, "scan: length must not be negative, but it is ", *length);
  if (!length && xs.empty()) fail(ErrorCode::value, "scan: with no xs, it needs a length");
  const size_t states = scan.operands.size() - xs.size();
  const auto nameOf = [&](size_t index) { return pathOf(scan.attrs, states + index, "xs"); };
  std::optional<size_t> witness;
  for (size_t index = 0; index < xs.size(); ++index) {
    if (xs[index].rank() == 0) {
      fail(ErrorCode::shape, "scan: ", nameOf(index), " is ", xs[index],
           ", which has no rows; a plain array is a tree of numbers, so pass a tensor or a typed array");
    }
    const Size rows = xs[index].shape[0];
    if (length && rows != *length) {
      fail(ErrorCode::shape, "scan: ", nameOf(index), " has ", rows, " rows, but ",
           witness ? text(nameOf(*witness), " has ") : "length is ", *length);
    }
    if (!length || length->isOpen()) {
      length = rows;
      witness = index;
    }
  }
  return *length;
}

std::vector<int> mappedAxes(const Call& map, const std::vector<Type>& args) {
  const Attr* given = map.attrs.find("inAxes");
  if (args.empty()) fail(ErrorCode::value, "vmap: at least one argument must be mapped");
  if (given == nullptr || given->entries.size() != args.size()) {
    fail(ErrorCode::value, "vmap: each mapped argument needs an axis");
  }
  std::vector<int> axes;
  for (size_t index = 0; index < args.size(); ++index) {
    const char* hint = args[index].rank() == 0
                           ? "; give it an axis of null, or pass a tensor or a typed array, as a "
                             "plain array is a tree of numbers"
                           : "";
    axes.push_back(checkedAxis(given->entries[index].number, args[index].rank(),
                               text(pathOf(map.attrs, index, "args"), ", which is ", args[index], hint)));
  }
  return axes;
}

Size laneCount(const Call& map, const std::vector<Type>& args) {
  const std::vector<int> axes = mappedAxes(map, args);
  Size lanes = Size::open();
  size_t witness = 0;
  for (size_t index = 0; index < args.size(); ++index) {
    const Size size = args[index].shape[static_cast<size_t>(axes[index])];
    if (size != lanes) {
      fail(ErrorCode::shape, "vmap: ", pathOf(map.attrs, witness, "args"), " has ", lanes, " lanes, but ",
           pathOf(map.attrs, index, "args"), " has ", size);
    }
    if (lanes.isOpen()) {
      lanes = size;
      witness = index;
    }
  }
  return lanes;
}

std::optional<int> outputAxis(const Call& map, size_t index, int rank) {
  const Attr* given = map.attrs.find("outAxes");
  if (given == nullptr) return 0;
  if (index >= given->entries.size()) fail(ErrorCode::value, "vmap: each result needs an axis");
  const double axis = given->entries[index].number;
  if (std::isnan(axis)) return {};
  return checkedAxis(axis, rank + 1,
                     text("result ", index, ", which has rank ", rank + 1, " with its lanes"));
}

}  // namespace gyre::core
