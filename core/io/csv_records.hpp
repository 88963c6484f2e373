// The text layer of the CSV reader: encodings, line endings, quotes and comments.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "io/bytes.hpp"

namespace gyre::core {

/// The text of a file without its byte-order mark. UTF-16 is converted to UTF-8, in `storage`.
std::string_view decodeText(Bytes bytes, Buffer& storage);

struct Record {
  size_t line = 0;
  std::string_view text;
  /// Without quotes or padding. Empty cells at the end of the line are dropped.
  std::vector<std::string_view> cells;

  size_t firstFilled() const;
};

/// Iterates over the records that hold something. A copy remembers its place.
class RecordReader {
 public:
  /// Each line is one cell.
  static constexpr char kNoDelimiter = '\0';
  /// Any run of spaces and tabs ends a cell.
  static constexpr char kBlanks = ' ';

  RecordReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  bool next(Record& record);
  char delimiter() const { return delimiter_; }

 private:
  void skipPadding();
  bool atCellEnd() const;
  bool takeLineEnd();
  std::string_view plainCell();
  std::string_view cell();

  std::string_view rest_;
  char delimiter_;
  size_t line_ = 1;
};

}  // namespace gyre::core
