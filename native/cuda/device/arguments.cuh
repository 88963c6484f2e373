// What the host passes to the kernels in this folder. Both compilers read this file, and NVRTC has no
// headers.
#pragma once

namespace gyre::core::cuda {

using Long = long long;
using Word = unsigned long long;
/// An address in the device's memory. The host only ever does arithmetic on one.
using Pointer = char*;

constexpr unsigned kBlockThreads = 256;
/// In bytes. The arena and all slots are aligned to this at least.
constexpr Long kWidestAccess = 16;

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

/// A position is the index of a step, plus 1.
struct Timing {
  Long slice;            ///< the nanoseconds that loops may take, from when one first looks at the clock
  Word started, latest;  ///< readings of that clock
  Word resumesAt;        ///< a position, until the loop there has taken up its work
  Word pausedAt;         ///< at a loop that is no nest, another trip is due
  // For blocks that make trips at once.
  Word finishedBlocks, firstFailedTrip;
};

struct LoopRecord {
  Long trips, limit;
};

/// What kernels tell one another and the host. The first failure of a run stays here until the host looks.
struct Status {
  Word failure;  ///< zero, or the launch's number in the high half and the step's, plus 1, in the low
  /// The complement of the first entry at fault in the high half, and its index or site in the low.
  Word firstFailed;
  /// A routine puts the high half of `firstFailed` in each word, and half of what it shows below that.
  Word shown[2];
  Timing timing;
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
  unsigned blocks;   ///< that the work is cut into
};

/// A generated kernel's arguments begin with this; its pointers and numbers follow.
struct KernelHeader {
  Extent extent;
  TeamLayout team;
  Reporter reporter;
};

/// `arena`, `slots` and `words` are those of a code::Frame. An item is a share.
struct RoutineArguments {
  Extent extent;
  Reporter reporter;
  Pointer arena, slots, words;
  int wordCount, leastBudget;
};

/// For a loop that is one kernel of blocks. Its steps are at the positions from `first` to `last`.
struct BlockArguments {
  Pointer status, tables;
  Pointer ownStatuses;  ///< null unless blocks make trips at once
  Long tableBytes, ownBytes, recordOffset;
  Word first, last;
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

/// Lines of `length` entries, which lie `inner` apart in `from` and `to`. An item is an entry.
struct SortArguments {
  /// So many sorted runs become one in each pass.
  static constexpr int kWays = 4;
  Extent extent;
  Pointer from, to;
  Pointer entries, merged;
  Long length, inner;
  Long run;  ///< how many entries each run has so far
};

/// `inner` counts the units that the kernel moves, which need not be elements.
struct IndexingArguments {
  /// A thread combines up to so many values for one row.
  static constexpr Long kGroup = 64;
  Extent extent;     ///< of the launch
  Extent positions;  ///< the live ones
  Reporter reporter;
  Pointer x, indices, windows;
  Pointer heads, sorted, ranks, partials;
  Broadcast xMap, indexMap, windowMap;
  Long outer, length, inner, window, positionsMajor;
  Long span;  ///< how many values each partial result stands for so far
};

/// Lines [outer, length, inner].
struct LineArguments {
  Extent extent;
  TeamLayout team;  ///< in a running sum, a team has one of a line's `tiles`, and each member `chunk` entries
  Pointer from, terms, to, partials;
  Long length, inner, chunk, tiles, reversed;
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

/// Moves `count` pivots for each matrix of `rows` rows. The libraries count rows from 1.
struct PivotArguments {
  Extent extent;
  Pointer from, to;
  Broadcast source;
  Long count, rows, fromBase, toBase;
};

/// The addresses of a batch's matrices, as the batched routines take them.
struct ListArguments {
  Extent extent;
  Pointer first, list;
  Broadcast source;
  Long matrixBytes;
};

struct CofactorArguments {
  static constexpr int kLargestSize = 16;
  Extent extent;
  Pointer a, result, scratch;
  Broadcast aMap;
  Long size, entries;
};

/// An item is one right-hand side, of which there are `sides` in all.
struct TridiagonalArguments {
  Extent extent;
  Pointer below, middle, above, b, result, scratch;
  Broadcast belowMap, middleMap, aboveMap, bMap;
  Long size, columns, sides;
};

/// A batch of matrices. The steps count elements.
struct MatrixView {
  Pointer data;
  Long entryStep, rowStep, columnStep;
  bool isConjugated;
};

/// What is known of each matrix that is being decomposed.
struct MatrixRecords {
  Pointer largest;   ///< `scales` doubles: the greatest part of the matrix, or of each column
  Pointer unusable;  ///< an int, set if the matrix is not finite
  Pointer info;      ///< an int, set by a library whose iteration did not converge
  Long scales;
  int mostExponent;  ///< `largest` is scaled to have an exponent from 0 to this
};

/// Takes [rows, columns] matrices into the form that a library decomposes, or results out of it.
struct StagingArguments {
  /// One thread measures so many entries of a column.
  static constexpr Long kRun = 32;
  Extent extent;
  MatrixView from, to;
  MatrixRecords records;
  Long rows, columns;
  bool isHermitian;  ///< only the lower triangle is read
  bool isUpper;      ///< the entries below the diagonal become zero
  bool isScaled;     ///< the result grows with the matrix
};

/// For the `count` columns of `vectors`, each of `length` entries. An item is a column.
struct VectorArguments {
  Extent extent;
  MatrixView vectors;
  MatrixView other;  ///< their partners, or what they are made from
  Pointer numbers;  ///< `numberCount` for each matrix: its eigenvalues, or the coefficients of its reflectors
  Long length, count, numberCount;
  double pivotBias;
  bool normalises;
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

/// The loop makes every `stride`th trip from `first`.
struct LoopArguments {
  Pointer status, record, limit, counter, go;
  Word position, condition;
  Long first, stride;
  Word tapeEntries, tapeBytes;  ///< the room that a trip needs
  bool isBounded, pauses;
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
