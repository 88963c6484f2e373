// The rows that loops keep outside the arena.
#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"
#include "code/frame.hpp"
#include "work/tapes.hpp"

namespace gyre::core::cpu {

/// Hands out pieces of larger blocks, and takes them all back at once. The same requests then fit again.
class ChunkPool {
 public:
  std::byte* take(uint64_t bytes);
  void rewind();
  /// Frees the blocks that have not been used since `restart`.
  void trim() { blocks_.resize(mostBlocks_); }
  void restart();
  /// Of the blocks that have been used since `restart`.
  uint64_t peakBytes() const;

 private:
  std::vector<Buffer> blocks_;
  size_t usedBlocks_ = 0;
  size_t mostBlocks_ = 0;
  size_t taken_ = 0;  ///< of the last used block
  uint64_t usedBytes_ = 0;
};

/// Rows in chunks that double in size up to a limit, so that a short tape is small and no row ever moves.
class Tape {
 public:
  explicit Tape(ChunkPool* pool = nullptr) : pool_(pool) {}

  int64_t length() const { return window_.length; }
  /// Whether rows of this size can be read from it or added to it.
  bool accepts(size_t rowBytes) const { return length() == 0 || rowBytes == window_.rowBytes; }
  bool canGrow() const { return pool_ != nullptr; }
  /// For an index below the length.
  std::byte* row(uint32_t index) const;
  /// Makes room for the row `index`, and zeros of any between the last and that. The window then holds it.
  void open(uint32_t index, size_t rowBytes);
  /// Gives the row after the last, which has been opened.
  std::byte* append() { return row(window_.length++); }

 private:
  void addChunk();

  code::TapeWindow window_;  ///< first, where generated code finds it
  ChunkPool* pool_;
  std::byte** chunks_ = nullptr;
  uint32_t capacity_ = 0;
  uint32_t chunkCount_ = 0;
  uint8_t firstShift_ = 0;  ///< log2 of the rows in the first chunk
  uint8_t lastShift_ = 0;   ///< and in the largest
};

/// All the tapes of a run, in one group for each NewTapes step. Handle 0 is always an empty tape.
class Tapes {
 public:
  explicit Tapes(const std::vector<int64_t>& groupSizes);

  /// Empties a group's tapes, and writes their handles.
  void renew(size_t group, int32_t* handles);
  Tape& operator[](int32_t handle) const;
  /// The tape, if the access may be made. Its errors leave out the op's name.
  Tape& checked(const TapeAccess& work, int32_t handle, int32_t index) const;
  /// The same, after Tape::open.
  Tape& open(const TapeAccess& work, int32_t handle, int32_t index) const;
  std::byte* table() const { return table_.data(); }
  size_t count() const { return count_; }

  void startRun();
  /// Gives back the memory that this run did not need.
  void finishRun();
  /// Gives back all memory, for a run that cannot go on.
  void release();
  uint64_t peakBytes() const;

 private:
  struct Group {
    size_t first = 0, count = 0;
    ChunkPool pool;
  };

  void empty(Group& group);

  std::vector<Group> groups_;
  size_t count_ = 1;
  Buffer table_;
};

}  // namespace gyre::core::cpu
