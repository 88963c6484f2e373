// What a step can ask of a device. Operands are packed unless a kernel's strides say otherwise.
// A step with a lane count does only that many entries of the axis that its comment calls leading.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/type.hpp"
#include "fft/problem.hpp"
#include "kernels/kernel.hpp"

namespace gyre::core {

/// Axes that operands broadcast along: each operand has either `shape`'s size or 1 on each, as its leading
/// axes. Axis 0 is the leading one.
struct Batch {
  std::vector<int64_t> shape;
  std::vector<std::vector<int64_t>> operands;
};

/// An array seen as [outer, length, inner]. `outer` is a multiple of `leading`, the size of the leading axis.
struct Lines {
  DType dtype = DType::float32;
  int64_t leading = 1, outer = 1, length = 1, inner = 1;
};

/// Writes int32 0, 1, ...; never has a lane count.
struct IotaWork {
  int64_t length = 0;
};

/// x [batch, outer, length, inner] and int32 indices [batch, positions] select windows
/// [batch, outer, positions, window, inner]. A negative index counts from the end; a window that does not fit
/// is a `value` error. With no batch axes, a lane count limits the positions: `positions / leading` a lane.
struct Indexing {
  DType dtype = DType::float32;
  Batch batch;  ///< of x, the indices and, in a scatter, the windows
  int64_t outer = 1, length = 1, inner = 1, positions = 1, window = 1, leading = 1;
};

/// x, indices.
struct GatherWork : Indexing {};

/// x, indices, windows; in place, and x has the whole batch. Positions take effect in order.
struct ScatterWork : Indexing {
  bool add = false;
};

/// [batch, rows, depth] times [batch, depth, columns], for any type but bool. A transposed operand has its
/// last two axes exchanged. The depth may be 0.
struct MatmulWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t rows = 1, depth = 1, columns = 1;
  bool transposeA = false, transposeB = false;
};

/// x for a [batch, size, size] and b [batch, size, columns], by LU with partial pivoting. A singular matrix
/// gives NaN or infinity.
struct SolveWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1, columns = 1;
};

/// The lower factor of each [size, size] matrix, from its lower triangle. One that is not positive definite
/// gives NaN in that triangle.
struct CholeskyWork {
  DType dtype = DType::float32;
  Batch batch;
  int64_t size = 1;
};

/// Running sums along the lines, compensated or in higher precision.
struct CumsumWork : Lines {
  bool reverse = false;
};

/// The int32 place of each line's first extreme, [outer, inner]. NaN wins. Real types only.
struct ArgExtremeWork : Lines {
  bool largest = false;
};

/// The int32 order of each line: stable, NaN last, complex numbers by real then imaginary part.
struct ArgsortWork : Lines {};

/// Sums frames [outer, length, inner], each `inner` long and `hop` apart, into [outer, samples], in order.
struct OverlapAddWork : Lines {
  int64_t hop = 1, samples = 1;
};

/// A bool input, and perhaps a second of the same shape. At the first false entry the run fails with
/// `message`, followed by that entry of the second input. `elements` is a multiple of `leading`.
struct CheckWork {
  ErrorCode code = ErrorCode::assert;
  std::string message;
  int64_t leading = 1, elements = 1;
  DType shown = DType::tape;  ///< `tape` if there is no second input
};

/// Input 0 is unused. Each other input holds `lines` tensors of its type. `lines` is a multiple of `leading`.
struct PrintWork {
  std::string label;
  std::vector<Type> types;
  int64_t leading = 1, lines = 1;
};

/// Writes `count` handles to empty tapes, whatever the lane count. They belong to this step: running it again
/// empties and reuses them.
struct NewTapesWork {
  int64_t count = 1;
};

/// Tapes [batch], int32 indices [batch], and rows [batch, rowElements]. Rows never added to are zero; the
/// first row added to a tape fixes its row size, and the highest index its length. Indices are not negative.
struct TapeAccess {
  DType dtype = DType::float32;  ///< a row's
  Batch batch;
  int64_t rowElements = 1;
  bool collects = false;  ///< the tape is a loop's collected output, so `checkpoints` would not shrink it
};

/// Tapes, indices, rows; the output is input 0, unchanged. A row at or past the tape's length is copied, bit
/// for bit, and any other is added. Running out of memory is a `memory` error that mentions `checkpoints`.
struct AddToTapeWork : TapeAccess {};

/// Tapes, indices.
struct ReadTapeWork : TapeAccess {};

/// From bool [lanes] (leading), int32 [3 * lanes + 3]: the true lanes in order, the false lanes in order, and
/// the true lanes that lie at or past the number of true lanes; then how many there are of each.
struct PartitionWork {
  int64_t lanes = 1;
};

/// Copies input 0 to the output. `bytes` is a multiple of `leading`.
struct CopyWork {
  int64_t leading = 1;
  uint64_t bytes = 0;
};

/// For a Kernel and an fft::Problem the leading axis is axis 0 of their shape.
using Work = std::variant<Kernel, fft::Problem, CopyWork, IotaWork, GatherWork, ScatterWork, MatmulWork,
                          SolveWork, CholeskyWork, CumsumWork, ArgExtremeWork, ArgsortWork, OverlapAddWork,
                          CheckWork, PrintWork, NewTapesWork, AddToTapeWork, ReadTapeWork, PartitionWork>;

}  // namespace gyre::core
