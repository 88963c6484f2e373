// `get`, `set` and `addAt`, with an item for each axis.
#include <algorithm>

#include "base/lists.hpp"
#include "random/ops.hpp"

namespace gyre::random {
namespace {

struct Item {
  bool isSlice = true;
  int64_t start = 0, count = 0, step = 1;
};

/// Slices, scalars, and vectors of one length.
struct Subscripts {
  std::vector<Item> items;
  Names arrays;
  std::optional<int64_t> vectorLength;

  std::string text() const {
    std::string all;
    for (const auto& [isSlice, start, count, step] : items) {
      const int64_t stop = start + count * step;
      all += isSlice ? core::text(start, ":", stop < 0 ? "" : core::text(stop), ":", step, ",") : "?,";
    }
    return all;
  }

  /// Where the vectors' axis stands in the result: first if a slice lies between two picked axes.
  size_t vectorAxis() const {
    const auto isSlice = [](const Item& item) { return item.isSlice; };
    const auto first = std::find_if_not(items.begin(), items.end(), isSlice);
    const bool areTogether = std::all_of(std::find_if(first, items.end(), isSlice), items.end(), isSlice);
    return areTogether ? static_cast<size_t>(first - items.begin()) : 0;
  }

  Dims dims() const {
    Dims sliced;
    for (const Item& item : items) {
      if (item.isSlice) sliced.push_back(item.count);
    }
    return vectorLength ? inserting(sliced, vectorAxis(), *vectorLength) : sliced;
  }

  /// The arrays are the last of `in`.
  Dims sourceOf(const Arrays& in, const Dims& place) const {
    const Dims sliced = vectorLength ? without(place, vectorAxis()) : place;
    size_t slice = 0, array = in.size() - arrays.size();
    Dims source;
    for (const Item& item : items) {
      if (item.isSlice) {
        source.push_back(item.start + item.step * sliced[slice++]);
        continue;
      }
      const Array& indices = in[array++];
      source.push_back(indices.wholeAt(indices.type.dims.empty() ? Dims{} : Dims{place[vectorAxis()]}));
    }
    return source;
  }
};

/// Most are a stencil's: all but an edge or two.
Item anySlice(Writer& writer, int64_t length) {
  const int64_t start = writer.below(writer.chance(70) ? std::min<int64_t>(length, 3) : length);
  const int64_t step = writer.among<int64_t>({1, 1, 1, 1, 1, 2, -1});
  const int64_t most = (length - 1 - start) / std::abs(step) + 1;
  const int64_t count = std::max<int64_t>(writer.chance(70) ? most - writer.below(3) : writer.below(most), 1);
  return {true, step > 0 ? start : length - 1 - start, count, step};
}

Subscripts anySubscripts(Writer& writer, const Dims& dims) {
  Subscripts index;
  const int64_t count = 1 + writer.below(std::min<int64_t>(*std::min_element(dims.begin(), dims.end()), 20));
  const bool picks = writer.chance(50);
  for (const int64_t length : dims) {
    index.items.push_back(picks && writer.chance(60) ? Item{false} : anySlice(writer, length));
    if (index.items.back().isSlice) continue;
    const bool isVector = writer.chance(30);
    if (isVector) index.vectorLength = count;
    index.arrays.push_back(isVector ? modulo(writer, valueOf(writer, {DType::int32, {count}}), length)
                                    : indexBelow(writer, length));
  }
  return index;
}

Name partAt(Writer& writer, Name x, const Subscripts& index) {
  return writer.tabulate("get", core::joined({x}, index.arrays), core::Attrs().setText("index", index.text()),
                         {writer.type(x).dtype, index.dims()}, [=](const Arrays& in, const Dims& place) {
                           return in[0][index.sourceOf(in, place)];
                         });
}

bool hasEntriesOnAxes(const Dims& dims) { return !dims.empty() && elementsOf(dims) > 0; }

}  // namespace

Name readBySubscripts(Writer& writer, Name x) {
  const Dims dims = writer.type(x).dims;
  return hasEntriesOnAxes(dims) ? partAt(writer, x, anySubscripts(writer, dims)) : x;
}

Name writeBySubscripts(Writer& writer, Name x) {
  const Type type = writer.type(x);
  if (!hasEntriesOnAxes(type.dims)) return x;
  const Subscripts index = anySubscripts(writer, type.dims);
  const Type part{type.dtype, index.dims()};
  Name value = valueOf(writer, writer.chance(20) ? Type{type.dtype, {}} : part);
  if (writer.type(value) == part && writer.chance(60)) {
    // It rests on the entries that it replaces, or on their neighbours, which a write in place would spoil.
    Subscripts read = index;
    Item& moved = read.items[static_cast<size_t>(writer.below(std::ssize(read.items)))];
    if (moved.step > 0 && moved.start > 0 && writer.chance(40)) --moved.start;
    value = tame(writer, blend(writer, partAt(writer, x, read), value));
  }
  const bool adds = writer.chance(25);
  return writer.apply(adds ? "addAt" : "set", core::joined({x, value}, index.arrays),
                      core::Attrs().setText("index", index.text()), type, [=](const Arrays& in) {
                        Numbers numbers = *in[0].numbers;
                        Array::tabulate(part, [&](const Dims& place) {
                          Number& target = numbers[in[0].offsetOf(index.sourceOf(in, place))];
                          return target = adds ? target + in[1][place] : in[1][place];
                        });
                        return Array::of(type, std::move(numbers));
                      });
}

}  // namespace gyre::random
