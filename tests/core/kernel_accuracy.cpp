// Arguments that cover each function's whole range, and its error against the C library in long double.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

const FunctionRow& rowOf(Opcode opcode) {
  const std::vector<FunctionRow>& rows = functionRows();
  return *std::find_if(rows.begin(), rows.end(),
                       [&](const FunctionRow& row) { return row.opcode == opcode; });
}

template <class T>
std::vector<double> specialValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<double> values = {0,
                                0.5,
                                1,
                                2,
                                3,
                                10,
                                1e10,
                                kInfinity,
                                std::nan(""),
                                Limits::max(),
                                Limits::min(),
                                Limits::denorm_min(),
                                1 - Limits::epsilon() / 2,
                                1 + Limits::epsilon(),
                                std::log(Limits::max()) + 0.5,
                                std::log(Limits::max()) - 0.01,
                                1 / Limits::epsilon() + 1};
  for (size_t index = values.size(); index-- > 0;) values.push_back(-values[index]);
  return values;
}

double anyArgument(std::mt19937_64& random, bool isDouble) {
  const double unit = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
  const int range = isDouble ? 1074 : 149;
  const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<uint64_t>(limit)); };
  switch (below(7)) {
    case 0:
      return std::ldexp(unit, below(2 * range) - range);
    case 1:
      return std::ldexp(unit, below(30));
    case 2:
      return 1 + std::ldexp(unit, -below(30));
    case 3:
      return below(1 << below(25)) * (std::numbers::pi / 2);
    case 4:
      return unit * range * 0.72;
    default:
      return std::ldexp(unit, below(6) - 2);
  }
}

template <class T>
double ulpsOff(double found, long double wanted) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(wanted);
  if (std::isnan(rounded) || std::isnan(found))
    return std::isnan(rounded) == std::isnan(found) ? 0 : kInfinity;
  if (std::signbit(rounded) != std::signbit(found)) return kInfinity;
  if (std::isinf(rounded) || wanted == 0) return found == rounded ? 0 : kInfinity;
  const int exponent = std::max(std::ilogb(wanted), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::fabs(found - wanted), Limits::digits - 1 - exponent));
}

}  // namespace

const std::vector<FunctionRow>& functionRows() {
#define GYRE_UNARY(name, ulps)                                                            \
  {                                                                                       \
#name, Opcode::name, 1, ulps, [](long double a, long double) { return std::name(a); } \
  }
#define GYRE_BINARY(name, ulps)                                                                \
  {                                                                                            \
#name, Opcode::name, 2, ulps, [](long double a, long double b) { return std::name(a, b); } \
  }
  static const std::vector<FunctionRow> rows = {
      GYRE_BINARY(pow, 2), GYRE_BINARY(hypot, 2), GYRE_UNARY(exp, 2),    GYRE_UNARY(expm1, 3),
      GYRE_UNARY(log, 2),  GYRE_UNARY(log1p, 2),  GYRE_UNARY(log2, 2),   GYRE_UNARY(log10, 2),
      GYRE_UNARY(sin, 3),  GYRE_UNARY(cos, 3),    GYRE_UNARY(tan, 5),    GYRE_UNARY(asin, 4),
      GYRE_UNARY(acos, 4), GYRE_UNARY(atan, 3),   GYRE_BINARY(atan2, 3), GYRE_UNARY(sinh, 3),
      GYRE_UNARY(cosh, 3), GYRE_UNARY(tanh, 4)};
  return rows;
}

KernelCase functionCase(Opcode opcode, DType type, int64_t samples) {
  const std::vector<double> special = isDouble(type) ? specialValues<double>() : specialValues<float>();
  const auto pairs = static_cast<int64_t>(special.size() * special.size());
  Kernel kernel{{pairs + samples}};
  KernelBuilder builder(kernel);
  const Register a = builder.input(type, {1}).re, b = builder.input(type, {1}).re;
  const bool isBinary = opcode == Opcode::mod || opcode == Opcode::floorDiv || rowOf(opcode).arguments == 2;
  kernel.outputs.push_back({type, {1}, {builder.op(opcode, a, isBinary ? b : kNoRegister)}});
  builder.finish();

  KernelCase made = caseOf(kernel);
  std::mt19937_64 random(static_cast<uint64_t>(opcode));
  for (int64_t index = 0; index < pairs + samples; ++index) {
    const auto place = static_cast<size_t>(index);
    const double x = index < pairs ? special[place / special.size()] : anyArgument(random, isDouble(type));
    double y = index < pairs ? special[place % special.size()] : anyArgument(random, isDouble(type));
    // Powers that are neither zero nor infinite, whatever the base.
    if (opcode == Opcode::pow && index >= pairs && index % 2 == 0) y = std::round(y / std::log(std::fabs(x)));
    made.arrays[0].set(index, 0, x);
    made.arrays[1].set(index, 0, y);
  }
  return made;
}

KernelCase growingAngles(Opcode opcode, DType type) {
  KernelCase made = functionCase(opcode, type, 3000);
  for (int64_t index = 0; index < made.leading; ++index) {
    made.arrays[0].set(index, 0,
                       std::floor(static_cast<double>(index) / 2) * (index % 2 == 0 ? 1e-3 : -1e-3));
  }
  made.arrays[0].set(700, 0, std::nan(""));
  made.arrays[0].set(1300, 0, 1e20);
  return made;
}

FunctionError worstError(Opcode opcode, KernelCase& done) {
  const FunctionRow& row = rowOf(opcode);
  FunctionError worst;
  for (int64_t index = 0; index < done.leading; ++index) {
    const double a = done.arrays[0].get(index), b = done.arrays[1].get(index),
                 found = done.output(0).get(index);
    const long double wanted = row.reference(a, b);
    const double ulps =
        isDouble(done.output(0).dtype) ? ulpsOff<double>(found, wanted) : ulpsOff<float>(found, wanted);
    if (ulps > worst.ulps) worst = {ulps, a, b};
  }
  return worst;
}

}  // namespace gyre::core::testing
