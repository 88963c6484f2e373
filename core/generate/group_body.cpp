#include "generate/group_body.hpp"

#include <algorithm>

namespace gyre::core::code {
namespace {

/// The most terms that are added one after another. Products are held to the standard of BLAS.
constexpr int64_t kLongestSum = 32, kLongestSumOfProducts = 256;

/// Working back from the outputs recurses once for each member, so a larger group is computed in program
/// order.
constexpr size_t kLongestChain = 200;

}  // namespace

Indices GroupWriter::Body::indicesOf(const Job& job, int32_t row, Indices entry) const {
  entry.resize(job.traversal.domain.size());
  for (size_t axis = 0; axis < point_.size(); ++axis) {
    const bool isRows = tiling().rows && tiling().loops[*tiling().rows].axis == axis;
    entry[job.loopAxes[axis]] = point_[axis] + (isRows ? row : 0);
  }
  return entry;
}

int64_t GroupWriter::Body::totalCount() {
  int64_t count = 0;
  for (const Total& total : totals_) count += total.locals.isComplex() ? 2 : 1;
  return count;
}

std::vector<Access> GroupWriter::Body::sketch(const Indices& point) {
  point_ = point;
  if (owner_.group_.lanes) evaluator_.lanes = writer_.loadLanes(*owner_.group_.lanes, kMaxElements);
  startTotals();
  writePass();
  storeTotals();
  return stores_;
}

void GroupWriter::Body::write() {
  if (!owner_.group_.lanes) return writeShares();
  const Id lanes = evaluator_.lanes = writer_.loadLanes(
      *owner_.group_.lanes,
      owner_.jobs_[0].traversal.domain.empty() ? 1 : owner_.jobs_[0].traversal.domain[0].value());
  code_.when(code_.op(Opcode::less, code_.like(lanes, 0), lanes), [&] { writeShares(); });
}

void GroupWriter::Body::writeShares() {
  bounds_.resize(tiling().loops.size());
  if (!owner_.sharedLoop_ && owner_.splits_.empty()) return writeLoops(0);
  const Id share = code_.parameter(Parameter::first);
  if (owner_.sharedLoop_) {
    bounds_[*owner_.sharedLoop_] = {share, code_.parameter(Parameter::last)};
    return writeLoops(0);
  }
  const auto digit = [&](int64_t unit, int64_t count) {
    if (count == owner_.shares()) return share;
    const auto number = [&](int64_t value) {
      return code_.constant(Kind::int32, static_cast<double>(value));
    };
    const Id units = code_.op(Opcode::floorDiv, code_.cast(share, Kind::int32), number(unit));
    return code_.cast(code_.op(Opcode::mod, units, number(count)), Kind::address);
  };
  // The stretches of the reduced loops number the parts.
  int64_t sharesPerPart = 1;
  for (const Split& split : owner_.splits_)
    sharesPerPart = tiling().loops[split.loop].isReduced ? 1 : sharesPerPart * split.count;
  if (owner_.parts_ > 1) part_ = writer_.indexOf(digit(sharesPerPart, owner_.parts_), 0, owner_.parts_ - 1);
  int64_t unit = owner_.shares();
  for (const Split& split : owner_.splits_) {
    const Id length = code_.address(split.length);
    const Id start = code_.op(Opcode::mul, digit(unit /= split.count, split.count), length);
    bounds_[split.loop] = {start, code_.op(Opcode::add, start, length)};
  }
  writeLoops(0);
}

void GroupWriter::Body::writePieces(size_t depth, const Nesting* nesting, FunctionRef<void()> inner) {
  const std::vector<Loop>& loops = tiling().loops;
  const Loop& loop = loops[depth];
  Pieces pieces = loop.pieces;
  pieces.first = bounds_[depth].first;
  pieces.last = bounds_[depth].last;

  // Dead lanes are left out if they are whole pieces, and are otherwise computed to no purpose and no harm.
  const bool isLeading =
      std::none_of(loops.begin(), loops.end(), [&](const Loop& other) { return other.axis < loop.axis; }) &&
      std::all_of(owner_.jobs_.begin(), owner_.jobs_.end(),
                  [](const Job& job) { return job.loopAxes[0] == 0; });
  if (evaluator_.lanes != kNoId && isLeading && !loop.isReduced) {
    const Id live = writer_.piecesFor(
        evaluator_.lanes, pieces.size / owner_.jobs_[0].traversal.domain[0].value(), pieces.width);
    pieces.last = pieces.last == kNoId ? live : code_.op(Opcode::minimum, pieces.last, live);
  }

  const auto visit = [&](const Index& start, int32_t width) {
    point_[loop.axis] = start;
    if (depth == tiling().vector) point_[loop.axis].slope = (width_ = width) > 1;
    if (depth == tiling().rows) rows_ = width;
    if (depth == tiling().terms) terms_ = width;
    inner();
  };
  writer_.forEachPiece(pieces, visit, nesting);
}

void GroupWriter::Body::writeLoops(size_t depth) {
  const std::vector<Loop>& loops = tiling().loops;
  if (depth == loops.size()) return writePass();
  if (!loops[depth].isReduced) return writePieces(depth, nullptr, [&] { writeLoops(depth + 1); });
  if (foldsVectors()) width_ = loops[*tiling().vector].pieces.width;
  startTotals();
  writeReducedLoops(depth);
  storeTotals();
}

void GroupWriter::Body::writeReducedLoops(size_t depth) {
  const auto around = [&](FunctionRef<void()> inner) { withSubtotals(inner); };
  const bool rounds = std::any_of(totals_.begin(), totals_.end(), [&](const Total& total) {
    return evaluator_.totalsOf(*total.job->node).rounds();
  });
  const bool isProduct = totals_[0].job->traversal.kind == Traversal::Kind::product;
  const Nesting nesting{isProduct ? kLongestSumOfProducts : kLongestSum, around};
  writePieces(depth, rounds ? &nesting : nullptr, [&] {
    if (depth + 1 == tiling().loops.size()) return writePass();
    const auto inner = [&] { writeReducedLoops(depth + 1); };
    rounds ? withSubtotals(inner) : inner();
  });
}

void GroupWriter::Body::writePass() {
  for (int32_t row = 0; row < rows_; ++row) {
    for (const Job& job : owner_.jobs_) {
      // Every index of a gather is checked, though only some of its entries may be used.
      const bool isWanted = job.output || job.traversal.kind == Traversal::Kind::gather;
      if (job.isTotal || (!isWanted && owner_.jobs_.size() <= kLongestChain)) continue;
      writeOutput(job, indicesOf(job, row), width_,
                  [&](const Indices& indices) { return evaluator_.at(job.value, indices, width_); });
    }
  }
  for (const Total& total : totals_) {
    // The last piece of a reduced axis may fill only the first elements of the totals.
    const Element before = valueOf(total);
    const int32_t rest = code_[before.re].width - width_;
    const Element after = addTerms(total, concatenate(code_, {{before, 0, width_}}));
    update(total, concatenate(code_, {{after, 0, width_}, {before, width_, rest}}));
  }
  // An output may be an input's memory, so stores come last.
  flushStores();
  evaluator_.forget();
}

Element GroupWriter::Body::addTerms(const Total& total, Element before) {
  const Job& job = *total.job;
  Indices indices = indicesOf(job, total.row, total.entry);
  if (terms_ == 1) return evaluator_.accumulate(*job.node, indices, job.reducedAxes, width_, before);
  Element sum;
  for (int32_t term = 0; term < terms_; ++term) {
    sum = evaluator_.accumulate(*job.node, indices, job.reducedAxes, width_, sum);
    ++indices[job.loopAxes[tiling().loops[*tiling().terms].axis]].constant;
  }
  return evaluator_.totalsOf(*job.node).extend(before, sum);
}

void GroupWriter::Body::writeOutput(const Job& job, const Indices& start, int32_t width,
                                    FunctionRef<Element(const Indices&)> valueAt, const Stored* elsewhere) {
  Store store{{}, width};
  forEachEntry(job.traversal.domain, job.keptAxes, start, [&](Indices inResult) {
    inResult.erase(inResult.begin() + job.traversal.reduced.begin,
                   inResult.begin() + job.traversal.reduced.end);
    const Element value = valueAt(inResult);
    if (!job.output) return;
    const Stored& target = elsewhere != nullptr ? *elsewhere : owner_.group_.outputs[*job.output].second;
    Access access = target.at(inResult);
    if (job.isTotal) access.index = access.index + part_ * target.type.elements();
    if (store.values.empty()) store.access = access;
    store.values.emplace_back(access.index.constant - store.access.index.constant, value);
    stores_.push_back(std::move(access));
  });
  if (job.output) pending_.push_back(std::move(store));
}

void GroupWriter::Body::flushStores() {
  for (const Store& store : std::exchange(pending_, {}))
    writer_.store(store.access, store.width, store.values);
}

void GroupWriter::Body::startTotals() {
  totals_.clear();
  for (int32_t row = 0; row < rows_; ++row) {
    for (const Job& job : owner_.jobs_) {
      if (!job.isTotal) continue;
      const Element identity = evaluator_.totalsOf(*job.node).identity();
      forEachEntry(job.traversal.domain, job.keptAxes, Indices(job.traversal.domain.size()),
                   [&](const Indices& entry) {
                     totals_.push_back({&job, entry, row, mapParts(identity, [&](Id part) {
                                          return code_.localOf(code_.splat(part, width_));
                                        })});
                   });
    }
  }
}

void GroupWriter::Body::update(const Total& total, Element value) {
  code_.set(total.locals.re, value.re);
  if (value.isComplex()) code_.set(total.locals.im, value.im);
}

void GroupWriter::Body::withSubtotals(FunctionRef<void()> inner) {
  const std::vector<Total> outer = totals_;
  const int32_t width =
      std::exchange(width_, code_.draft().locals[static_cast<size_t>(outer[0].locals.re)].width);
  startTotals();
  width_ = width;
  inner();
  for (size_t index = 0; index < outer.size(); ++index) {
    const Totals totals = evaluator_.totalsOf(*outer[index].job->node);
    update(outer[index], totals.merge(valueOf(outer[index]), valueOf(totals_[index])));
  }
  totals_ = outer;
}

void GroupWriter::Body::storeTotals() {
  const size_t perRow = totals_.size() / static_cast<size_t>(rows_);
  // Folded totals come out as one vector along the rows.
  for (int32_t row = 0; row < (foldsVectors() ? 1 : rows_); ++row) {
    size_t next = static_cast<size_t>(row) * perRow;
    for (const Job& job : owner_.jobs_) {
      if (!job.isTotal) continue;
      const Totals totals = evaluator_.totalsOf(*job.node);
      Indices start = indicesOf(job, row);
      if (foldsVectors() && rows_ > 1) start[job.loopAxes[tiling().loops[*tiling().rows].axis]].slope = 1;
      const auto nextTotal = [&] {
        if (!foldsVectors()) return valueOf(totals_[next++]);
        std::vector<Element> ofRows;
        for (size_t place = next++; place < totals_.size(); place += perRow)
          ofRows.push_back(valueOf(totals_[place]));
        return totals.fold(ofRows, code_[ofRows[0].re].width);
      };
      const int32_t width = foldsVectors() ? rows_ : width_;
      for (const auto& [output, stored] : owner_.extremes_) {
        if (output != job.value) continue;
        const size_t first = next;
        writeOutput(
            job, start, width, [&](const Indices&) { return Element{nextTotal().re}; }, &stored);
        next = first;
      }
      writeOutput(job, start, width, [&](const Indices&) { return totals.resultOf(nextTotal()); });
    }
  }
  flushStores();
}

}  // namespace gyre::core::code
