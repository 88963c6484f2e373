#include "graph/variable.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"

namespace gyre::core {
namespace {

TensorView asStrong(TensorView view) {
  view.type.weakness = Weakness::strong;
  return view;
}

}  // namespace

void DirtyPages::resize(size_t bytes) {
  bytes_ = bytes;
  marked_.assign(bytes / kPageBytes + 1, false);
  pages_.reserve(marked_.size());
}

void DirtyPages::mark(size_t offset, size_t bytes) {
  if (all_ || bytes == 0) return;
  for (size_t page = offset / kPageBytes; page <= (offset + bytes - 1) / kPageBytes; ++page) {
    if (marked_[page]) continue;
    marked_[page] = true;
    pages_.push_back(static_cast<uint32_t>(page));
  }
}

void DirtyPages::flush(const std::byte* from, std::byte* to) {
  if (all_) std::memcpy(to, from, bytes_);
  for (const uint32_t page : pages_) {
    const size_t offset = page * kPageBytes;
    if (!all_) std::memcpy(to + offset, from + offset, std::min(kPageBytes, bytes_ - offset));
    marked_[page] = false;
  }
  pages_.clear();
  all_ = false;
}

Variable::Variable(std::string name, const TensorView& initial)
    : name_(std::move(name)), committed_(asStrong(initial)) {
  if (type().rank() > kMaxRank) {
    fail(ErrorCode::limit, "variable: rank ", type().rank(), " is past the limit of ", kMaxRank);
  }
}

TensorView Variable::view() const {
  if (soleHolder_ != nullptr) {
    soleHolder_->fetch(committed_.data());
    soleHolder_ = nullptr;
    if (working_.data() != nullptr) std::memcpy(working_.data(), committed_.data(), working_.size());
  }
  return committed_.view();
}

void Variable::outdateAllBut(Replica* holder) {
  soleHolder_ = holder;
  // A device that is gone leaves its replica here for as long as that alone has the value.
  std::erase_if(residences_, [&](const Residence& residence) {
    if (residence.replica.get() == holder) return false;
    residence.replica->outdate();
    return residence.device.expired();
  });
}

void Variable::set(const TensorView& value) {
  checkIdle();
  if (value.type.dtype != type().dtype || value.type.shape != type().shape) {
    fail(value.type.dtype != type().dtype ? ErrorCode::type : ErrorCode::shape, "assign: ", *this, " is ",
         type(), ", but the value is ", value.type);
  }
  if (value.data != committed_.data()) convertExactly("assign", value, type().dtype, committed_.data());
  outdateAllBut(nullptr);
  if (working_.data() != nullptr) std::memcpy(working_.data(), committed_.data(), working_.size());
}

void Variable::checkIdle() const {
  if (readers_ > 0 || written_) {
    fail(ErrorCode::value, *this, " is in use by a run that has not finished; wait for that run first");
  }
}

std::byte* Variable::workingCopy() {
  if (working_.data() == nullptr) {
    Buffer copy(type().bytes());
    dirty_.resize(copy.size());
    std::memcpy(copy.data(), committed_.data(), copy.size());
    working_ = std::move(copy);
  }
  return working_.data();
}

std::string describe(const Variable& variable) {
  return variable.name().empty() ? "the variable" : text("the variable '", variable.name(), "'");
}

}  // namespace gyre::core
