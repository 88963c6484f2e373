// Small solutions and factors, written out in full. Vectors mostly run along the batch.
#include <cmath>
#include <limits>

#include "generate/steps.hpp"

namespace gyre::core::code {
namespace {

constexpr int64_t kMostUnrolledColumns = 8;

using Row = std::vector<Id>;

std::vector<Row> readMatrix(StepWriter& step, size_t input, const Index& entry, int64_t rows, int64_t columns,
                            int32_t width) {
  std::vector<Row> matrix(static_cast<size_t>(rows));
  for (int64_t place = 0; place < rows * columns; ++place)
    matrix[static_cast<size_t>(place / columns)].push_back(
        step.read(input, entry * (rows * columns) + place, width).re);
  return matrix;
}

void writeMatrix(StepWriter& step, const std::vector<Row>& matrix, size_t firstColumn, const Index& entry,
                 int32_t width, size_t outputIndex = 0) {
  std::vector<std::pair<int64_t, Element>> values;
  for (const Row& row : matrix) {
    for (size_t column = firstColumn; column < row.size(); ++column)
      values.emplace_back(values.size(), Element{row[column]});
  }
  const Stored& output = step.operands.outputs[outputIndex];
  step.writer.store({output.memory, output.type.dtype, entry * static_cast<int64_t>(values.size())}, width,
                    values);
}

int32_t widthAlong(const Batch& batch, DType dtype, const Target& target) {
  return Shape::of(batch.shape).elements() > 1
             ? std::max(target.widthFor(static_cast<int64_t>(byteSize(dtype))), 2)
             : 1;
}

void exchangeIf(Builder& code, Id condition, Row& upper, Row& lower, size_t firstColumn) {
  for (size_t place = firstColumn; place < upper.size(); ++place) {
    const Id kept = upper[place];
    upper[place] = code.op(Opcode::select, condition, lower[place], kept);
    lower[place] = code.op(Opcode::select, condition, kept, lower[place]);
  }
}

Id isSmallerInSize(Builder& code, Id a, Id b) {
  return code.op(Opcode::less, code.op(Opcode::abs, a), code.op(Opcode::abs, b));
}

Id lessProduct(Builder& code, Id rest, Id a, Id b) {
  return code.op(Opcode::sub, rest, code.op(Opcode::mul, a, b));
}

/// Takes multiples of a row from those below it, as far as `end`, and leaves the multipliers in its column.
void clearBelow(Builder& code, std::vector<Row>& rows, size_t column, size_t end, Id pivot) {
  for (size_t row = column + 1; row < rows.size(); ++row) {
    const Id factor = rows[row][column] = code.op(Opcode::div, rows[row][column], pivot);
    for (size_t place = column + 1; place < end; ++place)
      rows[row][place] = lessProduct(code, rows[row][place], factor, rows[column][place]);
  }
}

Id oneForZero(Builder& code, Id x) {
  return code.op(Opcode::select, code.op(Opcode::equal, x, code.like(x, 0)), code.like(x, 1), x);
}

/// Leaves an upper triangle, and gives the sign of its permutation. Rows are exchanged as larger entries are
/// met, which is shorter than finding the largest first.
Id eliminate(Builder& code, std::vector<Row>& rows, bool passesZeros) {
  Id sign = code.like(rows[0][0], 1);
  for (size_t column = 0; column < rows.size(); ++column) {
    for (size_t row = column + 1; row < rows.size(); ++row) {
      const Id isLarger = isSmallerInSize(code, rows[column][column], rows[row][column]);
      exchangeIf(code, isLarger, rows[column], rows[row], column);
      sign = code.op(Opcode::select, isLarger, code.op(Opcode::neg, sign), sign);
    }
    const Id pivot = rows[column][column];
    clearBelow(code, rows, column, rows[0].size(), passesZeros ? oneForZero(code, pivot) : pivot);
  }
  return sign;
}

void substitute(Builder& code, std::vector<Row>& rows, TriangleForm form) {
  const size_t size = rows.size();
  const auto rowAt = [&](size_t turn) { return form.lower != form.transposed ? turn : size - 1 - turn; };
  for (size_t turn = 0; turn < size; ++turn) {
    const size_t row = rowAt(turn);
    for (size_t place = size; place < rows[row].size(); ++place) {
      Id& rest = rows[row][place];
      for (size_t earlier = 0; earlier < turn; ++earlier) {
        const size_t known = rowAt(earlier);
        rest = lessProduct(code, rest, form.transposed ? rows[known][row] : rows[row][known],
                           rows[known][place]);
      }
      if (!form.unitDiagonal) rest = code.op(Opcode::div, rest, rows[row][row]);
    }
  }
}

/// Exchanges a row, from a column on, with the one that an int32 names.
void exchangeWithNamed(Builder& code, std::vector<Row>& rows, size_t row, Id named, size_t firstOther,
                       size_t firstColumn) {
  for (size_t other = firstOther; other < rows.size(); ++other) {
    if (other == row) continue;
    const Id isNamed = code.op(Opcode::equal, named, code.like(named, static_cast<double>(other)));
    exchangeIf(code, isNamed, rows[row], rows[other], firstColumn);
  }
}

/// Each row holds that of a square matrix, and then of the right-hand sides, which become the solutions.
void solveRows(const SolveWork& work, StepWriter& step, std::vector<Row>& rows, const Indices& entries,
               int32_t width) {
  Builder& code = step.code;
  if (work.given == SolveWork::Given::matrix) eliminate(code, rows, false);
  if (work.given != SolveWork::Given::factors) return substitute(code, rows, work.form);
  const size_t size = rows.size();
  const bool transposed = work.form.transposed;
  const Row pivots = readMatrix(step, 2, entries[2], 1, work.size, width)[0];
  for (size_t row = 0; !transposed && row < size; ++row)
    exchangeWithNamed(code, rows, row, pivots[row], 0, size);
  substitute(code, rows, {!transposed, transposed, !transposed});
  substitute(code, rows, {transposed, transposed, transposed});
  for (size_t row = size; transposed && row-- > 0;) exchangeWithNamed(code, rows, row, pivots[row], 0, size);
}

/// `sign` times the diagonal, of at most 8 entries.
Id productOfDiagonal(Builder& code, const std::vector<Row>& rows, Id sign, DType dtype) {
  using enum Opcode;
  const Id least = code.like(
      sign, isDouble(dtype) ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min());
  Id plain = sign, isInRange = code.constant(Kind::boolean, 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (row > 1) isInRange = code.op(bitAnd, isInRange, code.op(lessEqual, least, code.op(abs, plain)));
    plain = code.op(mul, plain, rows[row][row]);
  }
  if (rows.size() <= 2) return plain;
  const Id isLost = code.op(
      bitNot, code.op(bitAnd, isInRange, code.op(less, code.op(abs, plain), code.like(sign, INFINITY))));
  const int32_t result = code.localOf(plain);
  code.when(code.any(isLost), [&] {
    // No product of eighth roots leaves the range.
    Id rescued = code.like(sign, 1);
    for (size_t row = 0; row < rows.size(); ++row) {
      Id root = code.op(abs, rows[row][row]);
      for (int halving = 0; halving < 3; ++halving) root = code.op(sqrt, root);
      rescued = code.op(mul, rescued, root);
      sign = code.op(mul, sign, code.op(copySign, code.like(sign, 1), rows[row][row]));
    }
    for (int doubling = 0; doubling < 3; ++doubling) rescued = code.op(mul, rescued, rescued);
    code.set(result, code.op(select, isLost, code.op(mul, sign, rescued), plain));
  });
  return code.get(result);
}

}  // namespace

void write(const SolveWork& work, StepWriter& step) {
  const int32_t width = widthAlong(work.batch, work.dtype, step.writer.target);
  const auto size = static_cast<size_t>(work.size);
  if (work.columns <= kMostUnrolledColumns) {
    return step.forEachEntry(work.batch, width, [&](const Indices& entries, int32_t count) {
      std::vector<Row> rows = readMatrix(step, 0, entries[0], work.size, work.size, count);
      const std::vector<Row> sides = readMatrix(step, 1, entries[1], work.size, work.columns, count);
      for (size_t row = 0; row < size; ++row)
        rows[row].insert(rows[row].end(), sides[row].begin(), sides[row].end());
      solveRows(work, step, rows, entries, count);
      writeMatrix(step, rows, size, entries.back(), count);
    });
  }

  // Vectors run along many columns. The factoring does not depend on them, and so leaves that loop.
  step.keepLoops();
  step.forEachEntry(work.batch, 1, [&](const Indices& entries, int32_t) {
    step.alongRow(work.columns, work.dtype, [&](const Index& column, int32_t count) {
      const auto placeOf = [&](const Index& entry, size_t row) {
        return (entry * work.size + static_cast<int64_t>(row)) * work.columns + column;
      };
      std::vector<Row> rows = readMatrix(step, 0, entries[0], work.size, work.size, 1);
      for (size_t row = 0; row < size; ++row)
        rows[row].push_back(step.read(1, placeOf(entries[1], row), count).re);
      solveRows(work, step, rows, entries, 1);
      for (size_t row = 0; row < size; ++row)
        step.writer.store({step.operands.outputs[0].memory, work.dtype, placeOf(entries.back(), row)}, count,
                          Element{rows[row].back()});
    });
  });
}

void write(const LuWork& work, StepWriter& step) {
  Builder& code = step.code;
  const auto columns = static_cast<size_t>(work.columns);
  const auto rowNumber = [&](size_t row) { return code.constant(Kind::int32, static_cast<double>(row)); };
  step.forEachEntry(work.batch, widthAlong(work.batch, work.dtype, step.writer.target),
                    [&](const Indices& entries, int32_t width) {
                      std::vector<Row> rows = readMatrix(step, 0, entries[0], work.rows, work.columns, width);
                      // Each row takes its first place along.
                      for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(rowNumber(row));
                      Row pivots, order;
                      for (size_t column = 0; column < std::min(rows.size(), columns); ++column) {
                        Row best{rows[column][column], rowNumber(column)};
                        for (size_t row = column + 1; row < rows.size(); ++row) {
                          Row other{rows[row][column], rowNumber(row)};
                          exchangeIf(code, isSmallerInSize(code, best[0], other[0]), best, other, 0);
                        }
                        exchangeWithNamed(code, rows, column, pivots.emplace_back(best[1]), column, 0);
                        clearBelow(code, rows, column, columns, oneForZero(code, best[0]));
                      }
                      for (Row& row : rows) {
                        order.push_back(row.back());
                        row.pop_back();
                      }
                      writeMatrix(step, rows, 0, entries.back(), width);
                      writeMatrix(step, {pivots}, 0, entries.back(), width, 1);
                      writeMatrix(step, {order}, 0, entries.back(), width, 2);
                    });
}

void write(const DeterminantWork& work, StepWriter& step) {
  Builder& code = step.code;
  step.forEachEntry(work.batch, widthAlong(work.batch, work.dtype, step.writer.target),
                    [&](const Indices& entries, int32_t width) {
                      std::vector<Row> rows = readMatrix(step, 0, entries[0], work.size, work.size, width);
                      const Id sign = eliminate(code, rows, true);
                      const Id product = productOfDiagonal(code, rows, sign, work.dtype);
                      // A zero has no sign.
                      writeMatrix(step, {Row{code.op(Opcode::add, product, code.like(sign, 0))}}, 0,
                                  entries.back(), width);
                    });
}

void write(const CholeskyWork& work, StepWriter& step) {
  Builder& code = step.code;
  const auto size = static_cast<size_t>(work.size);
  const auto number = [&](double value) { return code.constant(kindOf(work.dtype), value); };
  step.forEachEntry(
      work.batch, widthAlong(work.batch, work.dtype, step.writer.target),
      [&](const Indices& entries, int32_t width) {
        std::vector<Row> rows = readMatrix(step, 0, entries[0], work.size, work.size, width);
        Id isDefinite = code.constant(Kind::boolean, 1);
        for (size_t row = 0; row < size; ++row) {
          for (size_t column = 0; column <= row; ++column) {
            Id rest = rows[row][column];
            for (size_t known = 0; known < column; ++known)
              rest = lessProduct(code, rest, rows[row][known], rows[column][known]);
            if (column == row)
              isDefinite = code.op(Opcode::bitAnd, isDefinite, code.op(Opcode::less, number(0), rest));
            rows[row][column] = column == row ? code.op(Opcode::sqrt, rest)
                                              : code.op(Opcode::div, rest, rows[column][column]);
          }
        }
        for (size_t row = 0; row < size; ++row) {
          for (size_t column = 0; column < size; ++column)
            rows[row][column] = column > row
                                    ? number(0)
                                    : code.op(Opcode::select, isDefinite, rows[row][column], number(NAN));
        }
        writeMatrix(step, rows, 0, entries.back(), width);
      });
}

}  // namespace gyre::core::code
