// Ops that go along whole axes: reductions, running sums, orders, products and transforms.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "random/ops.hpp"

namespace gyre::random {
namespace {

using core::Attrs;
using Reducer = Number (*)(const Numbers& terms);

bool isInt32(DType dtype) { return dtype == DType::int32; }

/// Gyre refuses such a sum of int32, but only if it is used.
Number withoutOverflow(const Number& exact) {
  if (std::abs(exact.re.value()) > INT32_MAX) throw Dropped{"too large"};
  return exact;
}

Numbers lineThrough(const Array& x, const Dims& place, size_t axis) {
  Numbers line;
  for (int64_t index = 0; index < x.type.dims[axis]; ++index) line.push_back(x[with(place, axis, index)]);
  return line;
}

/// Over one axis, or over all if there is none.
Name reduce(Writer& writer, const char* op, Name x, std::optional<size_t> axis, bool keep, DType result,
            Reducer reducer) {
  const Dims dims = writer.type(x).dims;
  Attrs attrs = Attrs().setFlag("keepdims", keep);
  if (axis) attrs.setInteger("axis", static_cast<int64_t>(*axis));
  const Dims left =
      axis ? (keep ? with(dims, *axis, 1) : without(dims, *axis)) : Dims(keep ? dims.size() : 0, 1);
  return writer.tabulate(op, {x}, attrs, {result, left}, [=](const Arrays& in, const Dims& place) {
    if (!axis) return withoutOverflow(reducer(*in[0].numbers));
    return withoutOverflow(reducer(lineThrough(in[0], keep ? place : inserting(place, *axis, 0), *axis)));
  });
}

Name reduceAnyhow(Writer& writer, const char* op, Name x, DType result, Reducer reducer) {
  const int64_t rank = std::ssize(writer.type(x).dims);
  const auto axis =
      rank > 0 && writer.chance(70) ? std::optional(static_cast<size_t>(writer.below(rank))) : std::nullopt;
  return reduce(writer, op, x, axis, writer.chance(25), result, reducer);
}

/// For reductions that have no finite value without entries.
Name reduceUnlessEmpty(Writer& writer, const char* op, Name x, DType result, Reducer reducer) {
  return elementsOf(writer.type(x).dims) == 0 ? x : reduceAnyhow(writer, op, x, result, reducer);
}

DType countedAs(DType dtype) { return dtype == DType::boolean ? DType::int32 : dtype; }

Name summed(Writer& writer, Name x) {
  return reduceAnyhow(writer, "sum", x, countedAs(writer.type(x).dtype), sumOf);
}

Name multiplied(Writer& writer, Name operand) {
  const Name x = elementsOf(writer.type(operand).dims) > 8
                     ? tame(writer, castUnless(writer, operand, core::isInexact))
                     : operand;
  return reduceAnyhow(writer, "prod", x, countedAs(writer.type(x).dtype), [](const Numbers& factors) {
    Number product{1};
    for (const Number& factor : factors) product = product * factor;
    return product;
  });
}

Name averaged(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, core::isInexact);
  return reduceUnlessEmpty(writer, "mean", x, writer.type(x).dtype, [](const Numbers& terms) {
    return sumOf(terms) * Number{1 / static_cast<double>(terms.size())};
  });
}

Number largestOf(const Numbers& terms) {
  Real largest = terms[0].re;
  for (const Number& term : terms) largest = maximum(largest, term.re);
  return {largest};
}

Name extreme(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, isReal);
  if (writer.chance(50)) return reduceUnlessEmpty(writer, "max", x, writer.type(x).dtype, largestOf);
  return reduceUnlessEmpty(writer, "min", x, writer.type(x).dtype, [](const Numbers& terms) {
    Numbers negated;
    for (const Number& term : terms) negated.push_back({-term.re});
    return Number{-largestOf(negated).re};
  });
}

Name placeOfLargest(Writer& writer, Name x) {
  return reduceUnlessEmpty(
      writer, "argmax", castUnless(writer, x, isInt32, DType::int32), DType::int32, [](const Numbers& terms) {
        const auto isSmaller = [](const Number& a, const Number& b) { return isLess(a.re, b.re); };
        return Number{
            static_cast<double>(std::max_element(terms.begin(), terms.end(), isSmaller) - terms.begin())};
      });
}

/// Away from zero, where it has no derivative.
Name length(Writer& writer, Name operand) {
  const Name inexact = castUnless(writer, operand, core::isInexact);
  const Name x = add(writer, inexact, writer.number(0.1371));
  return reduceAnyhow(writer, "norm", x, realOf(writer.type(x).dtype), [](const Numbers& terms) {
    Numbers squares;
    for (const Number& term : terms) squares.push_back({term.re * term.re + term.im * term.im});
    return Number{pow(sumOf(squares).re, 0.5)};
  });
}

Name softMaximum(Writer& writer, Name operand) {
  const Name x = castUnless(writer, operand, core::isFloat);
  return reduceUnlessEmpty(writer, "logsumexp", x, writer.type(x).dtype, [](const Numbers& terms) {
    const double shift = largestOf(terms).re.value();
    Numbers powers;
    for (const Number& term : terms) powers.push_back({exp(term.re - shift)});
    return Number{log(sumOf(powers).re) + shift};
  });
}

/// An op that turns each line along an axis into another of the same length.
Name mapLines(Writer& writer, const char* op, Name x, DType result, Numbers (*map)(Numbers line)) {
  const Dims dims = writer.type(x).dims;
  if (dims.empty() || elementsOf(dims) == 0) return x;
  const auto axis = static_cast<size_t>(writer.below(std::ssize(dims)));
  return writer.apply(op, {x}, Attrs().setInteger("axis", static_cast<int64_t>(axis)), {result, dims},
                      [=](const Arrays& in) {
                        Numbers numbers(in[0].numbers->size());
                        Array::tabulate({result, with(dims, axis, 1)}, [&](const Dims& start) {
                          int64_t index = 0;
                          for (const Number& number : map(lineThrough(in[0], start, axis)))
                            numbers[in[0].offsetOf(with(start, axis, index++))] = withoutOverflow(number);
                          return Number{};
                        });
                        return Array::of({result, dims}, std::move(numbers));
                      });
}

Name runningSum(Writer& writer, Name x) {
  return mapLines(writer, "cumsum", x, countedAs(writer.type(x).dtype), [](Numbers line) {
    // By doubling, which keeps the bounds tight.
    for (size_t stride = 1; stride < line.size(); stride *= 2) {
      for (size_t index = line.size(); index-- > stride;) line[index] = line[index - stride] + line[index];
    }
    return line;
  });
}

Name sorted(Writer& writer, Name x) {
  return mapLines(writer, "sort", castUnless(writer, x, isInt32, DType::int32), DType::int32,
                  [](Numbers line) {
                    std::sort(line.begin(), line.end(),
                              [](const Number& a, const Number& b) { return isLess(a.re, b.re); });
                    return line;
                  });
}

Name spectrum(Writer& writer, Name operand) {
  const Dims dims = writer.type(operand).dims;
  if (dims.empty() || !writer.affords(elementsOf(dims) * *std::max_element(dims.begin(), dims.end()) / 4))
    return operand;
  const Name x = castUnless(writer, operand, core::isInexact);
  return mapLines(writer, "ifft", x, complexOf(writer.type(x).dtype), [](Numbers line) {
    const auto size = static_cast<double>(line.size());
    // A fast transform's error goes by the size of all its input, in either part.
    Numbers parts;
    for (const Number& term : line) parts.push_back({(term.re - term.re + term.im - term.im) * (1 / size)});
    const Real error = sumOf(parts).re;
    Numbers bins;
    for (size_t bin = 0; bin < line.size(); ++bin) {
      Numbers terms;
      for (size_t index = 0; index < line.size(); ++index) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(bin * index % line.size()) / size;
        terms.push_back(line[index] * Number{std::cos(angle) / size, std::sin(angle) / size});
      }
      bins.push_back(sumOf(terms) + Number{error, error});
    }
    return bins;
  });
}

/// By a vector or a matrix.
Name product(Writer& writer, Name operand) {
  const Name a = castUnless(writer, operand, isNumeric);
  const Type type = writer.type(a);
  if (type.dims.empty()) return a;
  const size_t last = type.dims.size() - 1;
  const int64_t columns = writer.size();
  const bool byMatrix = writer.chance(60) &&
                        writer.affords(std::max(elementsOf(type.dims), type.dims[last]) * columns) &&
                        writer.affords(elementsOf(with(type.dims, last, columns)));
  const Name b =
      valueOf(writer, {type.dtype, byMatrix ? Dims{type.dims[last], columns} : Dims{type.dims[last]}});
  const Dims dims = byMatrix ? with(type.dims, last, columns) : without(type.dims, last);
  return writer.tabulate("matmul", {a, b}, {}, {type.dtype, dims}, [=](const Arrays& in, const Dims& place) {
    Numbers terms = lineThrough(in[0], byMatrix ? place : inserting(place, last, 0), last);
    const Numbers factors = lineThrough(in[1], byMatrix ? Dims{0, place[last]} : Dims{0}, 0);
    for (size_t index = 0; index < terms.size(); ++index)
      terms[index] = withoutOverflow(terms[index] * factors[index]);
    return withoutOverflow(sumOf(terms));
  });
}

}  // namespace

Name total(Writer& writer, Name x) {
  return reduce(writer, "sum", x, {}, false, countedAs(writer.type(x).dtype), sumOf);
}

std::vector<Step> reducingSteps() {
  return {summed,      multiplied, averaged, extreme,  placeOfLargest, length,
          softMaximum, runningSum, sorted,   spectrum, product};
}

}  // namespace gyre::random
