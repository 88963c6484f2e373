#include "random/program.hpp"

#include <array>

#include "base/error.hpp"

namespace gyre::random {
namespace {

using core::text;

template <class List, class Describe>
std::string listOf(const List& list, const Describe& describe) {
  std::string result;
  for (const auto& item : list) result += text(result.empty() ? "" : ", ", describe(item));
  return result;
}

std::string names(const Names& list) {
  return listOf(list, [](Name name) { return text("v", name); });
}

std::string typedNames(const Program& program, const Names& list) {
  return listOf(list, [&](Name name) {
    const Type& type = program.types[name];
    return text("v", name, ": ", core::Type{type.dtype, core::Shape::of(type.dims)});
  });
}

std::string settingsOf(const Statement& statement) {
  if (statement.kind == Kind::constant || statement.kind == Kind::number) {
    const Numbers numbers = *statement.evaluate({}).numbers;
    return numbers.size() > 8 ? "..." : listOf(numbers, [](const Number& x) { return x.re.value(); });
  }
  if (statement.kind != Kind::op) {
    return text("count ", statement.count, ", length ", statement.length, ", checkpoints ",
                statement.checkpoints, statement.reverse ? ", reverse" : "", ", axes ",
                listOf(statement.axes, [](size_t axis) { return axis; }));
  }
  return listOf(statement.attrs.all(), [](const core::Attr& attr) {
    return text(attr.name, " ", attr.text,
                listOf(attr.entries, [](const auto& entry) { return entry.number; }));
  });
}

std::string describe(const Program& program, const Block& block, const std::string& indent) {
  constexpr std::array kKinds{"",          "constant",  "number",    "forLoop",     "whileLoop", "scan",
                              "cond",      "vmap",      "grad",      "jvp",         "jacobian",  "transposed",
                              "customJvp", "customVjp", "root",      "linearSolve", "read",      "assign",
                              "assignAdd", "assignAt",  "recompute", "snapshot",    "print"};
  std::string result = text(indent, "(", typedNames(program, block.params), ") =>\n");
  for (const Statement& each : block.statements) {
    result +=
        text(indent, "  ", typedNames(program, each.outputs), " = ", kKinds[static_cast<size_t>(each.kind)],
             each.op, "(", names(each.operands), ") {", settingsOf(each), "}\n");
    for (const Block& inner : each.blocks) result += describe(program, inner, indent + "    ");
  }
  return result + text(indent, "  return ", names(block.results), "\n");
}

}  // namespace

int64_t elementsOf(const Dims& dims) {
  int64_t elements = 1;
  for (const int64_t size : dims) elements *= size;
  return elements;
}

Dims with(Dims dims, size_t axis, int64_t size) {
  dims[axis] = size;
  return dims;
}

Dims inserting(Dims dims, size_t axis, int64_t size) {
  dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), size);
  return dims;
}

Dims without(Dims dims, size_t axis) {
  dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis));
  return dims;
}

Array Array::of(const Type& type, Numbers numbers) {
  for (Number& number : numbers) number = stored(number, type.dtype);
  return {type, std::make_shared<Numbers>(std::move(numbers))};
}

Array Array::tabulate(const Type& type, const std::function<Number(const Dims&)>& entry) {
  Numbers numbers;
  numbers.reserve(static_cast<size_t>(elementsOf(type.dims)));
  Dims place(type.dims.size(), 0);
  for (int64_t left = elementsOf(type.dims); left > 0; --left) {
    numbers.push_back(entry(place));
    for (size_t axis = place.size(); axis-- > 0 && ++place[axis] == type.dims[axis];) place[axis] = 0;
  }
  return of(type, std::move(numbers));
}

size_t Array::offsetOf(const Dims& place) const {
  const size_t skipped = place.size() - type.dims.size();
  int64_t offset = 0;
  for (size_t axis = 0; axis < type.dims.size(); ++axis)
    offset = offset * type.dims[axis] + (type.dims[axis] == 1 ? 0 : place[skipped + axis]);
  return static_cast<size_t>(offset);
}

std::string describe(const Program& program) { return describe(program, program.main, ""); }

}  // namespace gyre::random
