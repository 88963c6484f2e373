// The language of generated code. A routine is a small structured program on vectors of any width, with
// loops, branches, and loads and stores at computed addresses. Back ends only print it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/opcodes.hpp"

namespace gyre::core::code {

/// The type of a vector's elements. The first five are DType's. An address is a signed integer as wide as a
/// pointer, is always a scalar, and also counts trips and offsets.
enum class Kind : uint8_t { boolean, int32, uint32, float32, float64, address };

constexpr Kind kindOf(DType dtype) { return static_cast<Kind>(registerType(dtype)); }
/// For any kind but an address.
constexpr DType dtypeOf(Kind kind) { return static_cast<DType>(kind); }
constexpr bool isFloat(Kind kind) { return kind == Kind::float32 || kind == Kind::float64; }
/// In memory.
constexpr int32_t bytesOf(Kind kind) {
  if (kind == Kind::address) return sizeof(void*);
  return kind == Kind::boolean ? 1 : (kind == Kind::float64 ? 8 : 4);
}

/// The most elements that arithmetic works on at once. Loads, stores and `assemble` may have more.
inline constexpr int32_t kMostWidth = 64;

/// The index of the statement that makes a value. It can be used until the end of that statement's block.
using Id = Register;
inline constexpr Id kNoId = kNoRegister;

// clang-format off
enum class Action : uint8_t {
  constant,   ///< a scalar: `number` is an integer, or the bits of a double
  parameter,  ///< the address numbered `subject`: see Parameter
  base,       ///< where the memory `subject` begins
  compute,    ///< `opcode`, element by element; a cast may also be between an address and an integer
  mulAdd,     ///< args[0] * args[1] + args[2], rounded once if the target can
  assemble,   ///< the elements `picks`
  any,        ///< whether any of the bools is true
  load,       ///< from args[0] + `number`, with `stride` bytes from one element to the next
  gather,     ///< from args[0] + `number` + `stride` * each int32 of args[1]; see `isOftenRun`
  store,      ///< args[1], to where `load` would read it
  get,        ///< the local `subject`, which is zero at first
  set,        ///< args[0] into that local
  check,      ///< unless all of args[0] is true, leaves with the failure at site `number`: see Frame
  call,       ///< the int32 that Frame::serve gives for the service `subject`, `number` and two int32s
  leave,      ///< with the status `number`
  loop,       ///< opens a block, which runs again while the args[0] of its `end` is true
  when,       ///< opens a block for when args[0] is true
  otherwise,  ///< closes that block, and opens one for when it is false
  end,
};
// clang-format on

/// A routine does the shares of its work from `first` to before `last`.
enum class Parameter : uint8_t { frame, first, last };

/// Memories are numbered as the operands of a task are. A linked routine has only these two.
inline constexpr int32_t kFrameMemory = -1, kOtherMemory = -2;

struct Pick {
  Id source = kNoId;
  int32_t element = 0;
  bool operator==(const Pick&) const = default;
};

struct Statement {
  Action action = Action::constant;
  Kind kind = Kind::int32;  ///< of the result, or of what is stored
  int32_t width = 1;
  std::array<Id, 3> args{kNoId, kNoId, kNoId};
  /// A memory, a local, a parameter or a service. In a statement that opens a block, the one that closes it.
  int32_t subject = 0;
  int64_t number = 0;
  int32_t stride = 0;
  Opcode opcode = Opcode::constant;
  /// Of a gather: its elements are mostly neighbours in order, so that testing for that pays.
  bool isOftenRun = false;
  /// A `check` or a `leave` puts each source, a scalar, at that element of Frame::trail as it leaves.
  std::vector<Pick> picks;

  bool operator==(const Statement&) const = default;

  /// Of a constant.
  double value() const { return isFloat(kind) ? std::bit_cast<double>(number) : static_cast<double>(number); }
  bool accessesMemory() const { return action >= Action::load && action <= Action::store; }
  bool givesValue() const {
    return action <= Action::gather || action == Action::get || action == Action::call;
  }

  template <class Visit>
  void forEachUse(const Visit& visit) const {
    for (const Id argument : args) {
      if (argument != kNoId) visit(argument);
    }
    for (const Pick& pick : picks) visit(pick.source);
  }
  /// `names` gives each id's new one.
  void renameUses(const std::vector<Id>& names);
};

struct Local {
  Kind kind = Kind::int32;
  int32_t width = 1;
};

/// It leaves with Status::done at its end.
struct Routine {
  std::vector<Statement> statements;
  std::vector<Local> locals;

  const Statement& operator[](Id id) const { return statements[static_cast<size_t>(id)]; }
  Id size() const { return static_cast<Id>(statements.size()); }
  /// The scalar that fills a vector, if one does.
  Id splatOf(Id id) const;
  /// Null unless one constant fills the vector.
  const Statement* constantOf(Id id) const;
};

/// What code is generated for.
struct Target {
  int32_t vectorBytes = 16;  ///< zero if it has no vectors
  int32_t vectorRegisters = 16;
  /// Rough nanoseconds to compile anything at all, and then for each node of a graph. If it takes no time,
  /// all is compiled.
  double startCost = 0, nodeCost = 0;
  /// A product of matrices whose second has more elements than this is left to the library.
  int64_t largestFactor = int64_t{1} << 20;
  /// Set if a nest runs alone, as on a GPU: on one slow thread, with no service but `exactFunction`. Only
  /// loops are then compiled, and only those whose steps make no more elements than this.
  std::optional<int64_t> largestLoneStep;
  /// Set if a routine is a kernel with a thread for each share. The shares are then as small as they can be,
  /// and `largestFactor` bounds all the multiplications of a product.
  bool hasThreadPerShare = false;

  /// The elements of this size in one of the target's vectors.
  int32_t widthFor(int64_t bytes) const {
    return vectorBytes > bytes ? vectorBytes / static_cast<int32_t>(bytes) : 1;
  }
};

/// One statement to a line, each after `indent`.
std::string print(const Routine& routine, const std::string& indent = {});
/// An `internal` error unless blocks nest, and every value is in scope and of the right kind and width.
void verify(const Routine& routine);

}  // namespace gyre::core::code
