#include "jit/registers.hpp"

#include <algorithm>

namespace gyre::core::jit {

using code::Action;
using code::Kind;

Registers::Registers(const code::Routine& routine, Assembler& code)
    : routine_(routine), code_(code), held_(routine.statements.size()), dying_(held_.size()) {
  std::vector<Id> lastUses(held_.size()), loops;
  for (Id id = 0; id < routine.size(); ++id) {
    lastUses[static_cast<size_t>(id)] = id;
    const auto noteUse = [&](Id use) {
      // What was made before a loop is needed on all its trips.
      const auto loop = std::upper_bound(loops.begin(), loops.end(), use);
      Id& last = lastUses[static_cast<size_t>(use)];
      last = std::max(last, loop == loops.end() ? id : routine[*loop].subject);
    };
    routine[id].forEachUse(noteUse);
    // A vector is shifted by the scalar that its counts were made from.
    if (routine[id].action == Action::compute && isShift(routine[id].opcode))
      noteUse(routine.splatOf(routine[id].args[1]));
    if (routine[id].action == Action::loop) loops.push_back(id);
    if (!loops.empty() && routine[loops.back()].subject == id) loops.pop_back();
  }
  for (Id id = 0; id < routine.size(); ++id)
    dying_[static_cast<size_t>(lastUses[static_cast<size_t>(id)])].push_back(id);
}

Form Registers::usualForm(Kind kind, int32_t width) {
  if (width == 1) return isFloat(kind) ? Form::splat : Form::integer;
  return kind == Kind::float64 ? Form::wide : Form::narrow;
}

Local Registers::keep(bool isVector) {
  std::vector<Local>& spare = free_[isVector];
  if (spare.empty()) spare.push_back(code_.newLocal(isVector));
  const Local local = spare.back();
  spare.pop_back();
  holders_.resize(code_.localCount());
  holders_[local] = 1;
  code_.set(local);
  return local;
}

void Registers::defineAs(Id id, Held held) {
  for (const Local local : held.parts) ++holders_[local];
  held_[static_cast<size_t>(id)] = std::move(held);
}

void Registers::release(Id id) {
  for (const Id value : dying_[static_cast<size_t>(id)]) {
    for (const Local local : (*this)[value].parts) {
      if (--holders_[local] == 0) free_[code_.isVector(local)].push_back(local);
    }
  }
}

Words Registers::bitsOf(const code::Pick* picks, int32_t count, Form form) const {
  Words words{};
  for (size_t word = 0; word < 4; ++word) {
    const code::Statement& constant =
        routine_[picks[(form == Form::wide ? word / 2 : word) % static_cast<size_t>(count)].source];
    words[word] = static_cast<uint32_t>(constant.kind == Kind::boolean ? -constant.number : constant.number);
    if (constant.kind == Kind::float32)
      words[word] = std::bit_cast<uint32_t>(static_cast<float>(constant.value()));
    if (constant.kind == Kind::float64)
      words[word] = static_cast<uint32_t>(constant.number >> (word % 2 * 32));
  }
  return words;
}

void Registers::defineConstant(Id id) {
  const code::Pick self{id};
  if (isFloat(routine_[id].kind))
    define(id, Form::splat, [&](int32_t) { code_.vector(bitsOf(&self, 1, Form::narrow)); });
}

void Registers::pushInteger(Id id) {
  const Held& held = (*this)[id];
  if (held.parts.empty()) {
    code_.integer(static_cast<int32_t>(routine_[id].number));
  } else if (code_.get(held.parts[0]); held.form != Form::integer) {
    code_.op(Simd::iExtractLane).number(0);
    if (routine_[id].kind == Kind::boolean) code_.integer(1).op(Plain::bitAnd);
  }
}

void Registers::pushMask(Id integer) {
  if (routine_[integer].kind != Kind::boolean) return pushInteger(integer);
  code_.integer(0);
  pushInteger(integer);
  code_.op(Plain::sub);
}

void Registers::pushPart(Id id, Form form, int32_t part) {
  const Held& held = (*this)[id];
  if (held.form == Form::integer) {
    pushMask(id);
    code_.op(Simd::iSplat);
  } else if (held.form == Form::splat || held.form == form) {
    code_.get(held.parts[held.form == form ? static_cast<size_t>(part) : 0]);
  } else {
    std::vector<code::Pick> picks;
    for (int32_t element = part * elementsIn(form);
         element < std::min((part + 1) * elementsIn(form), routine_[id].width); ++element)
      picks.push_back({id, element});
    pushWords(wordsOf(picks.data(), static_cast<int32_t>(picks.size()), form));
  }
}

std::vector<Registers::Word> Registers::wordsOf(const code::Pick* picks, int32_t count, Form form) const {
  std::vector<Word> words;
  const uint32_t perElement = form == Form::wide ? 2 : 1;
  for (uint32_t place = 0; place < perElement * static_cast<uint32_t>(count); ++place) {
    const auto [source, element] = picks[place / perElement];
    const Held& held = (*this)[source];
    const auto within = static_cast<uint32_t>(element % elementsIn(held.form));
    if (held.form == Form::integer) {
      words.push_back({source});
    } else if (held.form == Form::splat) {
      words.push_back({code::kNoId, held.parts[0], place});
    } else {
      words.push_back({code::kNoId, held.parts[static_cast<size_t>(element / elementsIn(held.form))],
                       held.form == Form::wide ? 2 * within + place % perElement : within});
    }
  }
  return words;
}

void Registers::pushWords(const std::vector<Word>& words) {
  // The first shuffle takes words from two locals, and each later one from another.
  std::vector<Local> sources;
  for (const Word& word : words) {
    if (word.integer == code::kNoId && std::find(sources.begin(), sources.end(), word.local) == sources.end())
      sources.push_back(word.local);
  }
  sources.empty() ? code_.vector({}) : code_.get(sources[0]);
  for (size_t next = sources.size() > 1 ? 1 : 0; next < sources.size(); ++next) {
    Words chosen{0, 1, 2, 3};
    for (size_t place = 0; place < words.size(); ++place) {
      if (words[place].integer != code::kNoId) continue;
      if (words[place].local == sources[next]) chosen[place] = 4 + words[place].place;
      if (words[place].local == sources[0] && next <= 1) chosen[place] = words[place].place;
    }
    code_.get(sources[next]).shuffle(chosen);
  }
  for (uint32_t place = 0; place < words.size(); ++place) {
    if (words[place].integer == code::kNoId) continue;
    pushMask(words[place].integer);
    code_.op(Simd::iReplaceLane).number(place);
  }
}

void Registers::assemble(Id id) {
  const code::Statement& statement = routine_[id];
  const std::vector<code::Pick>& picks = statement.picks;
  const Held& first = (*this)[picks[0].source];
  const bool isSplat = std::count(picks.begin(), picks.end(), picks[0]) == statement.width;
  const bool isWide = statement.kind == Kind::float64 || first.form == Form::wide;
  const Form form = isWide ? Form::wide : Form::narrow;
  const auto areConstants = [&](const code::Pick* begin, int32_t count) {
    return std::all_of(begin, begin + count, [&](const code::Pick& pick) {
      return routine_[pick.source].action == Action::constant;
    });
  };

  if (isSplat && first.form == Form::splat) return defineAs(id, first);
  if (isSplat && first.form == Form::integer) {
    return define(id, Form::splat, [&](int32_t) {
      areConstants(picks.data(), 1) ? static_cast<void>(code_.vector(bitsOf(picks.data(), 1, form)))
                                    : pushPart(picks[0].source, form, 0);
    });
  }
  if (statement.width == 1 && !isFloat(statement.kind) && statement.kind != Kind::boolean) {
    const Word word = wordsOf(picks.data(), 1, form)[0];
    return define(id, Form::integer,
                  [&](int32_t) { code_.get(word.local).op(Simd::iExtractLane).number(word.place); });
  }
  if (isSplat) {
    const std::vector<code::Pick> repeated(4, picks[0]);
    return define(id, Form::splat,
                  [&](int32_t) { pushWords(wordsOf(repeated.data(), elementsIn(form), form)); });
  }

  Held held{form};
  for (int32_t start = 0; start < statement.width; start += elementsIn(form)) {
    const int32_t count = std::min(elementsIn(form), statement.width - start);
    const std::vector<Word> words = wordsOf(&picks[static_cast<size_t>(start)], count, form);
    bool isWhole = true;
    for (uint32_t place = 0; place < words.size(); ++place)
      isWhole &= words[place].integer == code::kNoId && words[place].local == words[0].local &&
                 words[place].place == place;
    if (isWhole) {
      ++holders_[held.parts.emplace_back(words[0].local)];
      continue;
    }
    const code::Pick* own = &picks[static_cast<size_t>(start)];
    areConstants(own, count) ? static_cast<void>(code_.vector(bitsOf(own, count, form))) : pushWords(words);
    held.parts.push_back(keep(true));
  }
  held_[static_cast<size_t>(id)] = std::move(held);
}

}  // namespace gyre::core::jit
