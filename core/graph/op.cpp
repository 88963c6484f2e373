#include "graph/op.hpp"

#include <algorithm>
#include <array>

namespace gyre::core {
namespace {

// These names are in saved files.
constexpr std::array kStructuralOps{
    Op{"constant", OpKind::constant},
    Op{"cond", OpKind::cond},
    Op{"vmap", OpKind::map},
    Op{"whileLoop", OpKind::whileLoop},
    Op{"forLoop", OpKind::forLoop},
    Op{"scan", OpKind::scan},
    Op{"jvp", OpKind::jvp},
    Op{"gradients", OpKind::gradients},
    Op{"track", OpKind::track},
    Op{"snapshot", OpKind::snapshot},
    Op{"read", OpKind::read},
    Op{"assign", OpKind::assign},
    Op{"assignAdd", OpKind::assignAdd},
    Op{"assignAt", OpKind::assignAt},
    Op{"print", OpKind::print},
    Op{"assert", OpKind::assert},
    Op{"loop", OpKind::loop},
    Op{"elementLoop", OpKind::elementLoop},
    Op{"memo", OpKind::memo},
};

}  // namespace

const Op& structuralOp(OpKind kind) {
  return *std::find_if(kStructuralOps.begin(), kStructuralOps.end(),
                       [&](const Op& op) { return op.kind == kind; });
}

const Op* findStructuralOp(std::string_view name) {
  for (const Op& op : kStructuralOps) {
    if (name == op.name) return &op;
  }
  return nullptr;
}

int regionCount(OpKind kind) {
  switch (kind) {
    case OpKind::cond:
    case OpKind::whileLoop:
      return 2;
    case OpKind::map:
    case OpKind::forLoop:
    case OpKind::scan:
    case OpKind::jvp:
    case OpKind::loop:
    case OpKind::elementLoop:
    case OpKind::memo:
      return 1;
    default:
      return 0;
  }
}

}  // namespace gyre::core
