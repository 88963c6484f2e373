// Tapes. Adding a row takes at most one entry of the table and one row of the heap, whatever its index, so
// the host can make room for many trips before it starts them.
#pragma once

namespace gyre::core::cuda {

/// The row that one entry of a batch names.
struct TapeRow {
  TapeStore* store;
  TapeHeader* tape = nullptr;  ///< null if the handle or the index is wrong
  unsigned index;
  Word key;

  __device__ TapeRow(const TapeArguments& a, Long entry) : store(&as<Status>(a.reporter.status)->store) {
    const unsigned handle = as<unsigned>(a.tapes)[a.indices ? entryOf(a.tapeMap, entry) : entry / a.length];
    index = a.indices ? as<unsigned>(a.indices)[entryOf(a.indexMap, entry)] : unsigned(entry % a.length);
    key = Word(handle) << 32 | index;
    if (handle < store->tapeCount && int(index) >= 0) {
      tape = as<TapeHeader>(store->tapes) + handle;
    } else {
      report(a.reporter, entry, 0);
    }
  }

  /// The table is at most half full, so a search ends. Its size is a power of two.
  static __device__ TapeEntry* find(Pointer table, Word size, Word key, bool claim, Word* claimed) {
    Word place = key * 0x9E3779B97F4A7C15ULL;
    place = (place ^ place >> 32) * 0x9E3779B97F4A7C15ULL >> 24;
    for (;; ++place) {
      TapeEntry* entry = as<TapeEntry>(table) + (place & (size - 1));
      const Word found = claim ? atomicCAS(&entry->key, Word(0), key) : entry->key;
      if (found == key) return entry;
      if (found != 0) continue;
      if (claimed) atomicAdd(claimed, Word(1));
      return claim ? entry : nullptr;
    }
  }
};

inline __device__ void newTapes(const TapeArguments& a) {
  TapeHeader* headers = as<TapeHeader>(as<Status>(a.reporter.status)->store.tapes) + a.first;
  GYRE_FOR_EACH(item, a.extent) {
    headers[item] = {0, headers[item].generation + 1};
    as<int>(a.tapes)[item] = int(a.first + item);
  }
}

/// Where a row goes, with what to do there in the low bits. Zero is nowhere.
enum RowAction : Word { kAddToRow = 0, kCopyRow = 1, kAddToZero = 2, kActionBits = 3 };

inline __device__ Word placeRow(const TapeArguments& a, Long entry, Word rowBytes) {
  const TapeRow row(a, entry);
  if (!row.tape) return 0;
  if (row.key >> 32 == 0) {
    report(a.reporter, entry, 0);
    return 0;
  }
  TapeStore* store = row.store;
  TapeEntry* found = TapeRow::find(store->table, store->tableSize, row.key, true, &store->usedEntries);
  if (found->generation == row.tape->generation && found->bytes >= rowBytes && row.index < row.tape->length) {
    return Word(found->row) | (a.replaces ? kCopyRow : kAddToRow);
  }
  if (found->bytes < rowBytes) {
    found->bytes = (rowBytes + 15) / 16 * 16;
    found->row = store->heap + atomicAdd(&store->usedBytes, found->bytes);
  }
  found->generation = row.tape->generation;
  if (row.index < row.tape->length) return Word(found->row) | (a.replaces ? kCopyRow : kAddToZero);
  row.tape->length = row.index + 1;
  return Word(found->row) | kCopyRow;
}

template <class T>
__device__ void putInRow(const TapeArguments& a, Long entry, Word place, Long unit) {
  if (place == 0) return;
  T& target = as<T>(Pointer(place & ~Word(kActionBits)))[unit];
  const T term = as<T>(a.rows)[entryOf(a.rowMap, entry) * a.rowUnits + unit];
  const Word action = place & kActionBits;
  target = action == kCopyRow ? term : plus(action == kAddToRow ? target : T(0), term);
}

/// An item for each entry. It fills the row too, unless there are `places` for `fillRows` to do so.
template <class T>
__device__ void placeRows(const TapeArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    const Word place = placeRow(a, entry, a.rowUnits * sizeof(T));
    if (a.places) {
      as<Word>(a.places)[entry] = place;
    } else {
      for (Long unit = 0; unit < a.rowUnits; ++unit) putInRow<T>(a, entry, place, unit);
    }
  }
}

template <class T>
__device__ void fillRows(const TapeArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long unit = peel(entry, a.rowUnits);
    putInRow<T>(a, entry, as<Word>(a.places)[entry], unit);
  }
}

template <class T>
__device__ void readRows(const TapeArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long unit = peel(entry, a.rowUnits);
    const TapeRow row(a, entry);
    const TapeEntry* found = nullptr;
    if (row.tape && row.index < row.tape->length) {
      found = TapeRow::find(row.store->table, row.store->tableSize, row.key, false, nullptr);
    }
    const bool present =
        found && found->generation == row.tape->generation && found->bytes > unit * sizeof(T);
    as<T>(a.rows)[item] = present ? as<T>(found->row)[unit] : T(0);
  }
}

inline __device__ void tapeLengths(const TapeArguments& a) {
  GYRE_FOR_EACH(entry, a.extent) {
    const TapeRow row(a, entry);
    as<unsigned>(a.rows)[entry] = row.tape ? row.tape->length : 0;
  }
}

/// Moves the entries of the table in `places` to the store's, which is larger.
inline __device__ void rehash(const TapeArguments& a) {
  const TapeStore& store = as<Status>(a.reporter.status)->store;
  GYRE_FOR_EACH(item, a.extent) {
    const TapeEntry& old = as<TapeEntry>(a.places)[item];
    if (old.key == 0) continue;
    TapeEntry* moved = TapeRow::find(store.table, store.tableSize, old.key, true, nullptr);
    moved->row = old.row;
    moved->bytes = old.bytes;
    moved->generation = old.generation;
  }
}

}  // namespace gyre::core::cuda
