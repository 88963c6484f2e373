// The rows that loops keep outside the arena.
#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"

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

  int64_t length() const { return length_; }
  /// Whether rows of this size can be read from it or added to it.
  bool accepts(size_t rowBytes) const { return length_ == 0 || rowBytes == rowBytes_; }
  bool canGrow() const { return pool_ != nullptr; }
  /// For an index below the length.
  std::byte* row(uint32_t index) const;
  /// Makes `index`, which is at or past the length, the last row. The rows between are zero.
  std::byte* extendTo(uint32_t index, size_t rowBytes);

 private:
  void addChunk();

  ChunkPool* pool_;
  std::byte** chunks_ = nullptr;
  size_t rowBytes_ = 0;
  uint32_t length_ = 0;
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
