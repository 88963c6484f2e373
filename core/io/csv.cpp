#include "io/csv.hpp"

#include <algorithm>
#include <cmath>

#include "io/csv_layout.hpp"
#include "io/number_text.hpp"

namespace gyre::core {
namespace {

/// Calls `visit(record, column)` for each cell of the table, in order, and gives the number of rows.
template <class Visit>
int64_t forEachCell(const CsvLayout& layout, Visit visit) {
  RecordReader reader = layout.rows;
  Record record, firstRow;
  const size_t end = layout.firstColumn + layout.columns;
  int64_t rows = 0;
  for (; reader.next(record); ++rows) {
    if (rows == 0) firstRow = record;
    if (!layout.hasIndex && record.firstFilled() < layout.firstColumn)
      failAtCell(firstRow, record.firstFilled());
    // Cells come before the count: a footer such as "Total" is better named than counted.
    for (size_t column = layout.firstColumn; column < std::min(end, record.cells.size()); ++column) {
      visit(record, column);
    }
    if (record.cells.size() != end) {
      fail(ErrorCode::file, "line ", record.line, " ends at column ", record.cells.size(), ", but line ",
           firstRow.line, " at column ", end, ", so a value is missing: ", excerpt(record.text));
    }
  }
  return rows;
}

char otherMark(char mark) { return mark == '.' ? ',' : '.'; }

bool hasUngroupedThousands(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("+-"), cell.size()));
  return std::min(cell.find_first_not_of("0123456789"), cell.size()) > 3;
}

/// Learns the decimal mark from the cells that allow only one.
class DecimalEvidence {
 public:
  DecimalEvidence(std::optional<char> given, char delimiter)
      : given_(given.has_value()), mark_(given), delimiter_(delimiter) {}

  std::complex<double> observe(const Record& record, size_t column) {
    const std::string_view cell = record.cells[column];
    const char likely = mark_.value_or('.'), other = otherMark(likely);
    ungrouped_ |= hasUngroupedThousands(cell);
    if (!mark_) notePoint(column, holds(cell, '.'));
    const auto asLikely = parseCell(cell, likely, delimiter_);
    if (asLikely && !holds(cell, other) && (mark_ || !holds(cell, likely))) return *asLikely;
    const auto asOther = parseCell(cell, other, delimiter_);
    if (!asLikely && !asOther) failAtCell(record, column);
    if (asLikely && asOther) {
      std::string& ambiguity = holds(cell, '.') ? pointAmbiguity_ : commaAmbiguity_;
      if (ambiguity.empty()) ambiguity = text("line ", record.line, ": the mark in ", excerpt(cell));
    } else if (!mark_) {
      mark_ = asLikely ? likely : other;
    } else if (!asLikely) {
      fail(ErrorCode::file, "line ", record.line, ": ", excerpt(cell), " does not fit the decimal ",
           likely == '.' ? "point" : "comma", " of the rest of the file");
    }
    return asLikely ? *asLikely : *asOther;
  }

  /// A mark that reads either way separates thousands only if the other is known to be the decimal mark, and
  /// no other number in the thousands does without.
  char conclusion() const {
    const char mark = mark_.value_or(customaryMark());
    const std::string& ambiguity = mark == '.' ? commaAmbiguity_ : pointAmbiguity_;
    if (!given_ && !ambiguity.empty() && (!mark_ || ungrouped_)) {
      fail(ErrorCode::file, ambiguity, " may begin the decimals or separate thousands; ",
           "say --decimal point or --decimal comma");
    }
    return mark;
  }

  /// A column such as `980`, `3.000` is read with decimal points, but may well hold thousands.
  std::optional<std::string> warning() const {
    const bool commasSeparate = delimiter_ == ',' && columns_.size() > 1;
    const bool mixed = std::any_of(columns_.begin(), columns_.end(),
                                   [](const Column& column) { return column.hasPoint && column.lacksPoint; });
    if (mark_ || pointAmbiguity_.empty() || ungrouped_ || commasSeparate || !mixed) return std::nullopt;
    return pointAmbiguity_ + " is taken as a decimal point; if it separates thousands, say --decimal comma";
  }

 private:
  struct Column {
    bool hasPoint = false, lacksPoint = false;
  };

  void notePoint(size_t column, bool hasPoint) {
    if (column >= columns_.size()) columns_.resize(column + 1);
    (hasPoint ? columns_[column].hasPoint : columns_[column].lacksPoint) = true;
  }

  static bool holds(std::string_view cell, char mark) { return cell.find(mark) != std::string_view::npos; }

  /// Semicolons are used where the comma is taken.
  char customaryMark() const {
    return delimiter_ == ';' || delimiter_ == RecordReader::kNoDelimiter ? ',' : '.';
  }

  bool given_;
  std::optional<char> mark_;
  char delimiter_;
  bool ungrouped_ = false;
  std::vector<Column> columns_;
  std::string pointAmbiguity_, commaAmbiguity_;  ///< the first cell with that mark that reads either way
};

/// `3.25-114` is Fortran's if other numbers in the file have exponents too. Otherwise it may be a range.
class ExponentEvidence {
 public:
  void observe(const Record& record, size_t column) {
    const std::string_view cell = record.cells[column];
    hasExponents_ = hasExponents_ || hasSignedExponent(cell);
    if (doubt_.empty() && mayBeRange(cell))
      doubt_ = text("line ", record.line, ", column ", column + 1, ": ", excerpt(cell));
  }

  void check() const {
    if (hasExponents_ || doubt_.empty()) return;
    fail(ErrorCode::file, doubt_, " may be a range or a number of Fortran's; write an E before an exponent");
  }

 private:
  bool hasExponents_ = false;
  std::string doubt_;
};

Shape shapeFor(const CsvLayout& layout, int64_t rows, int rank) {
  const auto columns = static_cast<int64_t>(layout.columns);
  if (rank == 2) return {rows, columns};
  if (rank == 1 && (rows == 1 || columns == 1)) return Shape{Size(rows * columns)};
  if (rank == 0 && rows * columns == 1) return {};
  const bool mayBeDecimals = columns == 2 && layout.rows.delimiter() == ',';
  fail(ErrorCode::shape, "the table has ", rows, " rows and ", columns, " columns, but ",
       rank == 0 ? "one number is" : "one row or one column is", " needed",
       mayBeDecimals ? "; if its commas are decimal marks, say --decimal comma" : "");
}

std::string formatReal(double value, DType dtype) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const std::string digits = (std::signbit(value) ? "-" : "") + formatNumber(std::abs(value), dtype);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string formatCell(std::complex<double> value, DType dtype) {
  if (!isInexact(dtype)) return std::to_string(static_cast<int64_t>(value.real()));
  const std::string real = formatReal(value.real(), realOf(dtype));
  if (!isComplex(dtype)) return real;
  const std::string imaginary = formatReal(value.imag(), realOf(dtype));
  return text(real, imaginary[0] == '-' ? "" : "+", imaginary, "j");
}

}  // namespace

Tensor readCsv(Bytes bytes, const CsvOptions& options) {
  checkFileSize("the table", bytes.size());
  if (options.rank > 2) {
    fail(ErrorCode::shape, "a table has two axes, but ", options.rank, " are needed; use an .npy file");
  }
  Buffer storage;
  const CsvLayout layout = findLayout(decodeText(bytes, storage), options);
  const char delimiter = layout.rows.delimiter();

  DecimalEvidence evidence(options.decimalMark, delimiter);
  ExponentEvidence exponents;
  bool complex = false;
  const int64_t rows = forEachCell(layout, [&](const Record& record, size_t column) {
    complex |= evidence.observe(record, column).imag() != 0;
    exponents.observe(record, column);
  });
  if (rows == 0) fail(ErrorCode::file, "the file has no row of numbers below its header");
  exponents.check();
  const char mark = evidence.conclusion();

  Tensor tensor(Type{complex ? DType::complex128 : DType::float64, shapeFor(layout, rows, options.rank)});
  auto* next = reinterpret_cast<double*>(tensor.data());
  forEachCell(layout, [&](const Record& record, size_t column) {
    const auto value = parseCell(record.cells[column], mark, delimiter);
    if (!value) failAtCell(record, column);
    *next++ = value->real();
    if (complex) *next++ = value->imag();
  });
  if (!options.warn) return tensor;
  if (const auto warning = evidence.warning()) options.warn(*warning);
  if (layout.emptyCellLine) {
    options.warn(text("line ", *layout.emptyCellLine, R"( is "", and is skipped as an empty row; )",
                      "if it stands for a missing value, write nan"));
  }
  return tensor;
}

void checkTableType(const Type& type) {
  if (type.rank() > 2) fail(ErrorCode::shape, "a table has two axes, and cannot hold ", type, "; use .npy");
}

std::string writeCsv(const TensorView& tensor, char delimiter) {
  checkTableType(tensor.type);
  const int64_t columns = tensor.type.rank() == 2 ? tensor.type.shape[1].value() : 1;
  const int64_t elements = tensor.type.elements();
  std::string table;
  for (int64_t index = 0; index < elements; ++index) {
    table += formatCell(tensor.at(index), tensor.type.dtype);
    table += (index + 1) % columns == 0 ? '\n' : delimiter;
    checkFileSize("the table", table.size());
  }
  return table;
}

}  // namespace gyre::core
