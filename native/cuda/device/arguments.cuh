// What the host passes to the kernels in this folder. Both compilers read this file, and NVRTC has no
// headers.
#pragma once

namespace gyre::core::cuda {

using Long = long long;
using Word = unsigned long long;
/// An address in the device's memory. The host only ever does arithmetic on one.
using Pointer = char*;

constexpr unsigned kBlockThreads = 256;

/// How many items a launch works on: `perLane` for each live lane. Without `lanes`, all are live.
struct Extent {
  Pointer lanes;
  Long leading, perLane;
};

/// Maps an entry of a batch to an operand's, as the sum of `entry / divisor % size * stride`.
struct Broadcast {
  static constexpr int kMostSpans = 6;
  struct Span {
    Long divisor, size, stride;
  };
  Long count;
  Span spans[kMostSpans];
};

/// The tapes' rows, found by handle and index in a hash table with open addressing.
struct TapeStore {
  Pointer tapes, table, heap;
  Word tapeCount, tableSize, heapBytes;
  Word usedEntries, usedBytes;
};

struct TapeHeader {
  unsigned length;
  unsigned generation;  ///< rows of earlier ones count as absent, and their memory is used again
};

struct TapeEntry {
  Word key;  ///< zero if free
  Pointer row;
  Word bytes, generation;
};

/// What kernels tell one another and the host. The first failure of a run stays here until the host looks.
struct Status {
  Word failure;  ///< zero, or the launch's number in the high half and the step's, plus 1, in the low
  /// The complement of the first entry at fault in the high half, and its index or site in the low.
  Word firstFailed;
  /// A routine puts the high half of `firstFailed` in each word, and half of what it shows below that.
  Word shown[2];
  Long trips, lastTrip;
  Word paused;
  Word spent;  ///< the most that a thread of a routine took from its budget
  TapeStore store;
};

struct Reporter {
  Pointer status;
  Word launch;  ///< what Status::failure becomes
};

/// How the threads of a block share the outputs of a reduction.
struct TeamLayout {
  Extent outputs;
  unsigned length;   ///< of each reduction
  unsigned members;  ///< the threads on one output; a power of two
  unsigned spacing;  ///< from one of them to the next
  unsigned splits;   ///< the blocks on one output, whose results a second launch merges
  unsigned merging;  ///< set in that launch
};

/// A generated kernel's arguments begin with this; its pointers and numbers follow.
struct KernelHeader {
  Extent extent;
  TeamLayout team;
  Pointer status;
  Word trips;
};

/// `arena`, `slots`, `words` and `budget` are those of a code::Frame. Each share has a thread.
struct RoutineArguments {
  Reporter reporter;
  Pointer arena, slots, words;
  Long shares;
  int budget;
};

struct CopyArguments {
  Extent extent;
  Pointer from, to;
};

/// [batch, rows, columns] to [batch, columns, rows].
struct TransposeArguments {
  static constexpr int kTileRows = 4, kTileColumns = 8;
  Extent extent;
  Pointer from, to;
  Broadcast source;
  Long rows, columns, tileRows, tileColumns;
};

/// Scales numbers of `fromParts` parts into ones of `toParts`. In an array [outer, bins, inner], the
/// imaginary parts of bin 0 and of `nyquist` become zero, if there are `bins`.
struct ConvertArguments {
  Extent extent;
  Extent read;  ///< with a lane count, the items past it become zero
  Pointer from, to;
  double scale;
  Long fromParts, toParts, bins, nyquist, inner;
};

struct CheckArguments {
  Extent extent;
  Reporter reporter;
  Pointer flags, shown;
  Long shownBytes;
};

struct PartitionArguments {
  Extent extent;
  Pointer flags, lists, blockCounts;
  Long lanes, chunk, blocks;
};

/// `inner` counts the units that the kernel moves, which need not be elements.
struct IndexingArguments {
  Extent extent;     ///< of the launch
  Extent positions;  ///< the live ones
  Reporter reporter;
  Pointer x, indices, windows, heads, links, firsts;
  Broadcast xMap, indexMap, windowMap;
  Long outer, length, inner, window, positionsMajor;
};

/// Lines [outer, length, inner] in `chunks` of `chunk` entries. `flag` is `reverse` or `largest`.
struct LineArguments {
  Extent extent;
  Pointer from, to, partials;
  Long length, inner, chunk, chunks, flag;
};

struct OverlapAddArguments {
  Extent extent;
  Pointer from, to;
  Long frames, size, hop, samples;
};

struct MatrixArguments {
  Extent extent;
  Pointer a, b, result, scratch;
  Broadcast aMap, bMap;
  Long rows, depth, columns, transposeA, transposeB, entries;
};

/// For LuWork, and for a SolveWork that is given a triangle or factors.
struct SystemArguments {
  Extent extent;
  Pointer a, b, result;
  Pointer pivots;         ///< null for a triangle
  Pointer libraryPivots;  ///< as cuSOLVER has them: 64 bits wide, and counted from 1
  Broadcast aMap, bMap, pivotMap;
  Long rows, columns, lower, transposed, unitDiagonal;
};

struct TapeArguments {
  Extent extent;
  Reporter reporter;
  Pointer tapes, indices, rows, places;
  Broadcast tapeMap, indexMap, rowMap;
  Long rowUnits;
  Long first;     ///< the first handle of new tapes
  Long length;    ///< with no `indices`, this many rows of each tape are read
  Long replaces;  ///< a row is copied even if the tape has one there
};

struct TripArguments {
  Pointer status, counter, go;
  Word handle;
  Long trips, lastTrip;
};

/// Sets each case's condition by whether the bool `flag`, or else the int32 `number`, lies in its range.
struct ChoiceArguments {
  static constexpr int kMostCases = 8;
  struct Case {
    Word condition;
    Long least, most;
  };
  Pointer flag, number;
  int count;
  Case cases[kMostCases];
};

/// The keys with which a graph last passed a SkipIfSame.
struct Memo {
  static constexpr int kMostKeys = 127;
  int passed;
  int keys[kMostKeys];
};

struct MemoArguments {
  Pointer memo;
  Word condition;
  int count;
  Pointer keys[Memo::kMostKeys];
};

}  // namespace gyre::core::cuda
