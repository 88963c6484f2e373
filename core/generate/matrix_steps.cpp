// Small solutions and factors, written out with no branches.  Vectors mostly run along the batch.
#include <cmath>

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
                 int32_t width) {
  std::vector<std::pair<int64_t, Element>> values;
  for (const Row& row : matrix) {
    for (size_t column = firstColumn; column < row.size(); ++column)
      values.emplace_back(values.size(), Element{row[column]});
  }
  const Stored& output = step.operands.outputs[0];
  step.writer.store({output.memory, output.type.dtype, entry * static_cast<int64_t>(values.size())}, width,
                    values);
}

int32_t widthAlong(const Batch& batch, DType dtype, const Target& target) {
  return Shape::of(batch.shape).elements() > 1
             ? std::max(target.widthFor(static_cast<int64_t>(byteSize(dtype))), 2)
             : 1;
}

/// Brings the row with the largest entry in a column to the diagonal.
void pivot(Builder& code, std::vector<Row>& rows, size_t column) {
  for (size_t row = column + 1; row < rows.size(); ++row) {
    const Id isLarger = code.op(Opcode::less, code.op(Opcode::abs, rows[column][column]),
                                code.op(Opcode::abs, rows[row][column]));
    for (size_t place = column; place < rows[row].size(); ++place) {
      const Id upper = rows[column][place], lower = rows[row][place];
      rows[column][place] = code.op(Opcode::select, isLarger, lower, upper);
      rows[row][place] = code.op(Opcode::select, isLarger, upper, lower);
    }
  }
}

Id lessProduct(Builder& code, Id rest, Id a, Id b) {
  return code.op(Opcode::sub, rest, code.op(Opcode::mul, a, b));
}

/// Each row holds that of a square matrix, and then of the right-hand sides, which become the solutions.
void eliminate(Builder& code, std::vector<Row>& rows) {
  const size_t size = rows.size();
  for (size_t column = 0; column < size; ++column) {
    pivot(code, rows, column);
    for (size_t row = column + 1; row < size; ++row) {
      const Id factor = code.op(Opcode::div, rows[row][column], rows[column][column]);
      for (size_t place = column + 1; place < rows[row].size(); ++place)
        rows[row][place] = lessProduct(code, rows[row][place], factor, rows[column][place]);
    }
  }
  for (size_t row = size; row-- > 0;) {
    for (size_t place = size; place < rows[row].size(); ++place) {
      Id rest = rows[row][place];
      for (size_t known = size; --known > row;)
        rest = lessProduct(code, rest, rows[row][known], rows[known][place]);
      rows[row][place] = code.op(Opcode::div, rest, rows[row][row]);
    }
  }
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
      eliminate(step.code, rows);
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
      eliminate(step.code, rows);
      for (size_t row = 0; row < size; ++row)
        step.writer.store({step.operands.outputs[0].memory, work.dtype, placeOf(entries.back(), row)}, count,
                          Element{rows[row].back()});
    });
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
