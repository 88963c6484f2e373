// Where a routine's values lie among a function's locals, and how they are brought into the form that is
// wanted.
#pragma once

#include "code/routine.hpp"
#include "jit/assembler.hpp"

namespace gyre::core::jit {

using code::Id;

/// A bool in a vector is all ones or all zeros, as wide as what was compared. As an integer it is 0 or 1.
enum class Form : uint8_t {
  integer,  ///< a scalar, in an integer local
  splat,   ///< one vector, with the same in every element. Scalar floats are held so, which needs no branches
  narrow,  ///< four elements to a vector
  wide,    ///< two
};

constexpr int32_t elementsIn(Form form) { return form == Form::wide ? 2 : 4; }

struct Held {
  Form form = Form::integer;
  /// A constant integer has none. The last may have elements to spare, which hold anything.
  std::vector<Local> parts;
};

class Registers {
 public:
  Registers(const code::Routine& routine, Assembler& code);

  const Held& operator[](Id id) const { return held_[static_cast<size_t>(id)]; }
  /// Pushes a scalar that is not a float.
  void pushInteger(Id id);
  /// Pushes one vector of a value, as it is in a narrow or a wide form.
  void pushPart(Id id, Form form, int32_t part);

  /// Calls `push` for each part of a value of this form, and keeps what it leaves on the stack.
  template <class Push>
  void define(Id id, Form form, const Push& push) {
    Held& held = held_[static_cast<size_t>(id)] = {form};
    for (int32_t part = 0; part < partCount(form, routine_[id].width); ++part) {
      push(part);
      held.parts.push_back(keep(form != Form::integer));
    }
  }
  void defineAs(Id id, Held held);
  void defineConstant(Id id);
  void assemble(Id id);
  /// Frees the locals of the values that are not used after this statement.
  void release(Id id);

  static int32_t partCount(Form form, int32_t width) {
    return form <= Form::splat ? 1 : (width + elementsIn(form) - 1) / elementsIn(form);
  }
  /// The form in which a value of this type is loaded, or kept in a routine's local.
  static Form usualForm(code::Kind kind, int32_t width);

 private:
  /// A word of a local, or an integer that is not in a vector.
  struct Word {
    Id integer = code::kNoId;
    Local local = 0;
    uint32_t place = 0;
  };

  Local keep(bool isVector);
  /// The words of one vector of these elements. There may be fewer than four.
  std::vector<Word> wordsOf(const code::Pick* picks, int32_t count, Form form) const;
  void pushWords(const std::vector<Word>& words);
  void pushMask(Id integer);
  Words bitsOf(const code::Pick* picks, int32_t count, Form form) const;

  const code::Routine& routine_;
  Assembler& code_;
  std::vector<Held> held_;
  /// For each statement, the values that it is the last to need.
  std::vector<std::vector<Id>> dying_;
  std::vector<int32_t> holders_;
  std::array<std::vector<Local>, 2> free_;  ///< integers, then vectors
};

}  // namespace gyre::core::jit
