#include "graph/attrs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/hash.hpp"

namespace gyre::core {
namespace {

Attr::Entry entryOf(Size size) {
  return {size.isOpen() ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(size.value()), {}};
}

Size sizeOf(const Attr::Entry& entry) {
  return std::isnan(entry.number) ? Size::open() : Size(static_cast<int64_t>(entry.number));
}

bool sameEntry(const Attr::Entry& a, const Attr::Entry& b) {
  return std::bit_cast<uint64_t>(a.number) == std::bit_cast<uint64_t>(b.number) && a.value == b.value;
}

bool sameAttr(const Attr& a, const Attr& b) {
  return a.name == b.name && a.kind == b.kind && a.text == b.text &&
         std::equal(a.entries.begin(), a.entries.end(), b.entries.begin(), b.entries.end(), sameEntry);
}

}  // namespace

const std::vector<Attr>& Attrs::all() const {
  static const std::vector<Attr> none;
  return attrs_ ? *attrs_ : none;
}

std::vector<Attr>& Attrs::forWriting() {
  if (attrs_.use_count() != 1) attrs_ = std::make_shared<std::vector<Attr>>(all());
  return *attrs_;
}

Attrs& Attrs::set(Attr attr) {
  for (const Attr::Entry& entry : attr.entries) mayHoldValues_ |= static_cast<bool>(entry.value);
  std::vector<Attr>& attrs = forWriting();
  const auto place =
      std::find_if(attrs.begin(), attrs.end(), [&](const Attr& a) { return a.name >= attr.name; });
  if (place != attrs.end() && place->name == attr.name) {
    *place = std::move(attr);
  } else {
    attrs.insert(place, std::move(attr));
  }
  return *this;
}

Attrs& Attrs::setNumber(std::string_view name, double number) {
  return set({std::string(name), Attr::Kind::scalar, {{number, {}}}, {}});
}

Attrs& Attrs::setSize(std::string_view name, Size size) { return setNumber(name, entryOf(size).number); }

Attrs& Attrs::setShape(std::string_view name, const Shape& shape) {
  Attr attr{std::string(name), Attr::Kind::list, {}, {}};
  for (const Size size : shape) attr.entries.push_back(entryOf(size));
  return set(std::move(attr));
}

Attrs& Attrs::setIntegers(std::string_view name, const std::vector<int>& numbers) {
  return setShape(name, Shape(numbers.begin(), numbers.end()));
}

Attrs& Attrs::setText(std::string_view name, std::string_view text) {
  return set({std::string(name), Attr::Kind::text, {}, std::string(text)});
}

Attrs& Attrs::setValue(std::string_view name, Value value) {
  return set({std::string(name), Attr::Kind::scalar, {{0, value}}, {}});
}

const Attr* Attrs::find(std::string_view name) const {
  for (const Attr& attr : all()) {
    if (attr.name == name) return &attr;
  }
  return nullptr;
}

double Attrs::number(std::string_view name, double fallback) const {
  const Attr* attr = find(name);
  return attr != nullptr && !attr->entries.empty() ? attr->entries[0].number : fallback;
}

int Attrs::integer(std::string_view name, int fallback) const {
  return static_cast<int>(size(name, fallback).value());
}

bool Attrs::flag(std::string_view name, bool fallback) const { return number(name, fallback ? 1 : 0) != 0; }

Size Attrs::size(std::string_view name, Size fallback) const {
  const Attr* attr = find(name);
  return attr != nullptr && !attr->entries.empty() ? sizeOf(attr->entries[0]) : fallback;
}

Shape Attrs::shape(std::string_view name) const {
  Shape result;
  if (const Attr* attr = find(name)) {
    for (const Attr::Entry& entry : attr->entries) result.push_back(sizeOf(entry));
  }
  return result;
}

std::vector<int> Attrs::integers(std::string_view name) const {
  std::vector<int> result;
  for (const Size size : shape(name)) result.push_back(static_cast<int>(size.value()));
  return result;
}

std::string_view Attrs::text(std::string_view name, std::string_view fallback) const {
  const Attr* attr = find(name);
  return attr != nullptr && attr->kind == Attr::Kind::text ? std::string_view(attr->text) : fallback;
}

DType Attrs::dtype(std::string_view name, DType fallback) const {
  return parseDType(text(name)).value_or(fallback);
}

Values Attrs::values() const {
  Values result;
  if (!mayHoldValues_) return result;
  for (const Attr& attr : all()) {
    for (const Attr::Entry& entry : attr.entries) {
      if (entry.value) result.push_back(entry.value);
    }
  }
  return result;
}

void Attrs::replaceValues(const Value* values) {
  if (!mayHoldValues_) return;
  for (Attr& attr : forWriting()) {
    for (Attr::Entry& entry : attr.entries) {
      if (entry.value) entry.value = *values++;
    }
  }
}

size_t Attrs::hash() const {
  Hash hash;
  for (const Attr& attr : all()) {
    hash.add(std::hash<std::string>{}(attr.text));
    for (const Attr::Entry& entry : attr.entries) hash.add(std::bit_cast<uint64_t>(entry.number));
  }
  return hash.value();
}

bool Attrs::operator==(const Attrs& other) const {
  return std::equal(all().begin(), all().end(), other.all().begin(), other.all().end(), sameAttr);
}

}  // namespace gyre::core
