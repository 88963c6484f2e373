#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/tensor.hpp"

namespace gyre::core {

/// Which parts of a buffer a run has written.
class DirtyPages {
 public:
  static constexpr size_t kPageBytes = 1024;

  void resize(size_t bytes);
  /// Allocates nothing.
  void mark(size_t offset, size_t bytes);
  void markAll() { all_ = true; }
  /// Copies the written parts, and forgets them.
  void flush(const std::byte* from, std::byte* to);

 private:
  size_t bytes_ = 0;
  bool all_ = false;
  std::vector<bool> marked_;
  std::vector<uint32_t> pages_;
};

/// A variable's value in the memory of a device. As on the host, a run writes to a second copy.
class Replica {
 public:
  virtual ~Replica() = default;
  /// Makes the copies that a run needs. They keep their addresses for as long as the result is held.
  virtual std::shared_ptr<const void> reserve(bool writes) = 0;
  /// Whether it has the committed value.
  virtual bool isCurrent() const = 0;
  virtual void load(const std::byte* value) = 0;
  /// For a run that has reserved it. What that writes is ignored unless it is committed.
  virtual std::byte* open(bool writes) = 0;
  /// From now until `fetch` or `outdate`, nobody else has the value.
  virtual void commit() noexcept = 0;
  virtual void fetch(std::byte* value) = 0;
  virtual void outdate() noexcept = 0;
};

/// A value that lasts across calls. A run writes to a second copy, and only the parts that it wrote are
/// copied: forward if it succeeds, back if it fails. It is for one thread at a time.
class Variable {
 public:
  /// The name may be empty. A weak initial value gives a double-precision variable.
  Variable(std::string name, const TensorView& initial);

  const std::string& name() const { return name_; }
  const Type& type() const { return committed_.type(); }
  /// The committed value, also while a run is under way. If only a device has it, it is fetched.
  TensorView view() const;
  /// From outside any graph. The type must be the variable's own, and no run may be using it.
  void set(const TensorView& value);

 private:
  friend class Run;
  friend class Reservation;
  void checkIdle() const;
  std::byte* workingCopy();
  /// After a write that has left the value in `holder`, or on the host if that is null.
  void outdateAllBut(Replica* holder);

  std::string name_;
  mutable Tensor committed_;
  Buffer working_;  ///< equal to the committed value between runs, once it exists
  DirtyPages dirty_;
  struct Residence {
    std::weak_ptr<const void> device;
    std::shared_ptr<Replica> replica;
  };
  std::vector<Residence> residences_;
  mutable Replica* soleHolder_ = nullptr;  ///< set while the host's copies are out of date
  int readers_ = 0;
  bool written_ = false;
};

std::string describe(const Variable& variable);

}  // namespace gyre::core
