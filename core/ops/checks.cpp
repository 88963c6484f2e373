#include "ops/checks.hpp"

#include <algorithm>

#include "ops/formulas.hpp"

namespace gyre::core {

std::string listTypes(const Terms& terms) {
  std::string list;
  for (size_t index = 0; index < terms.size(); ++index) {
    if (index > 0) list += index + 1 == terms.size() ? " and " : ", ";
    list += describe(terms[index].type());
  }
  return list;
}

Term checkReal(Term x) {
  if (isComplex(x.dtype())) {
    refuse(*x.emitter, ErrorCode::type, "needs real numbers, but got ", x.type(),
           "; take abs, real or imag first");
  }
  return x;
}

Term checkNumeric(Term x) {
  if (x.dtype() == DType::boolean) {
    refuse(*x.emitter, ErrorCode::type, "needs numbers, but got ", x.type(), "; use astype or a logical op");
  }
  return x;
}

Term checkRank(Term x, int least) {
  if (x.rank() < least) {
    refuse(*x.emitter, ErrorCode::shape, "needs a tensor of rank ", least, " or more, but got ", x.type());
  }
  return x;
}

const Shape& checkShape(const Emitter& emitter, const Shape& shape) {
  if (shape.rank() > kMaxRank) {
    refuse(emitter, ErrorCode::shape, "a tensor has at most ", kMaxRank, " axes, but the shape is ", shape);
  }
  checkSizes(emitter.origin(), shape);
  return shape;
}

Size checkAtLeast(const Emitter& emitter, std::string_view name, Size size, int64_t least) {
  if (size < least) refuse(emitter, ErrorCode::value, name, " must be at least ", least, ", but is ", size);
  if (size > kMaxElements) {
    refuse(emitter, ErrorCode::limit, name, " is ", size, ", but a tensor holds at most 2^31 elements");
  }
  return size;
}

int checkChoice(const Emitter& emitter, const Attrs& attrs, std::string_view name,
                std::initializer_list<const char*> choices) {
  const std::string_view given = attrs.text(name, *choices.begin());
  std::string known;
  int index = 0;
  for (const char* choice : choices) {
    if (given == choice) return index;
    known += text(index++ > 0 ? ", '" : "'", choice, "'");
  }
  refuse(emitter, ErrorCode::value, name, " must be one of ", known, ", but is '", given, "'");
}

DType checkFloatDType(const Emitter& emitter, const Attrs& attrs) {
  const DType dtype = attrs.dtype("dtype");
  if (!isFloat(dtype)) refuse(emitter, ErrorCode::type, "dtype must be float32 or float64, but is ", dtype);
  return dtype;
}

int checkAxis(Term x, int axis, int added) {
  const int rank = x.rank() + added;
  if (axis < -rank || axis >= rank) {
    refuse(*x.emitter, ErrorCode::shape, "axis ", axis, " is out of range for ", x.type());
  }
  return axis < 0 ? axis + rank : axis;
}

std::vector<int> checkAxes(Term x, std::vector<int> axes, int added) {
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    *axis = checkAxis(x, *axis, added);
    if (std::find(axes.begin(), axis, *axis) != axis) {
      refuse(*x.emitter, ErrorCode::value, "axis ", *axis, " of ", x.type(), " is repeated");
    }
  }
  return axes;
}

std::vector<int> axesOrAll(Term x, const Attrs& attrs, std::string_view name) {
  return attrs.has(name) ? checkAxes(x, attrs.integers(name)) : axisRange(0, x.rank());
}

bool broadcastInto(Shape& shape, const Shape& other) {
  while (shape.rank() < other.rank()) shape = shape.inserting(0, 1);
  const int skipped = shape.rank() - other.rank();
  for (int axis = 0; axis < other.rank(); ++axis) {
    Size& size = shape[skipped + axis];
    if (other[axis] == 1) continue;
    if (size == 1 || size.isOpen()) {
      size = other[axis];
    } else if (size != other[axis]) {
      return false;
    }
  }
  return true;
}

Shape checkBroadcast(const Terms& terms) {
  Shape shape;
  for (const Term& term : terms) {
    if (!broadcastInto(shape, term.shape())) {
      refuse(*term.emitter, ErrorCode::shape, "cannot broadcast ", listTypes(terms), " together");
    }
  }
  return shape;
}

Term checkBroadcastTo(Term x, const Shape& shape, std::string_view subject) {
  const int added = shape.rank() - x.rank();
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < x.rank(); ++axis) {
    fits = !(x.shape()[axis] != 1 && x.shape()[axis] != shape[added + axis]);
  }
  if (!fits) refuse(*x.emitter, ErrorCode::shape, "cannot broadcast ", subject, x.type(), " to ", shape);
  return broadcastTo(x, shape);
}

}  // namespace gyre::core
