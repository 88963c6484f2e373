// `where` between written buffers. The reference is the same program with `cond`, or a plain loop.
#include <cstring>

#include "base/lists.hpp"
#include "sketch_checks.hpp"

namespace gyre::sketch {
namespace {

constexpr int64_t kRows = 400, kWidth = 20;

using Chooser = std::function<X(X pred, const std::function<X()>& a, const std::function<X()>& b)>;
/// A trip: it is given a way to choose, the index, the buffer and a row.
using Trip = std::function<X(const Chooser& choose, X i, X rows, X row)>;

X byWhere(X pred, const std::function<X()>& a, const std::function<X()>& b) {
  return op("where", {pred, a(), b()});
}

X byCond(X pred, const std::function<X()>& a, const std::function<X()>& b) {
  return cond(
      pred, [&] { return Xs{a()}; }, [&] { return Xs{b()}; })[0];
}

X update(X x, X index, X value) { return op("update", {x, index, value}); }
X take(X x, X index) { return op("take", {x, index}); }

/// It differs by trip, and by the row that the loop is given.
X sometimes(X i, X row) { return 0.0 < op("sin", {i + op("sum", {row})}); }

/// A trip that keeps the result of `write` only sometimes.
Trip keepingSometimes(const std::function<X(X i, X rows, X row)>& write) {
  return [=](const Chooser& choose, X i, X rows, X row) {
    return choose(
        sometimes(i, row), [&] { return write(i, rows, row); }, [&] { return rows; });
  };
}

X nextRow(X i, X rows, X row) { return update(rows, i + 1, take(rows, i) * 0.5 + row); }

std::vector<std::pair<const char*, Trip>> trips() {
  return {
      {"first side", keepingSometimes(nextRow)},
      {"second side",
       [](const Chooser& choose, X i, X rows, X row) {
         return choose(
             sometimes(i, row), [&] { return rows; }, [&] { return nextRow(i, rows, row); });
       }},
      {"both sides",
       [](const Chooser& choose, X i, X rows, X row) {
         const X base = update(rows, i + 2, row);
         return choose(
             sometimes(i, row), [&] { return nextRow(i, base, row); },
             [&] {
               return op("scatterAdd", {update(base, i + 1, row * row), i, take(base, i + 1)});
             });
       }},
      {"nested",
       [](const Chooser& choose, X i, X rows, X row) {
         return choose(
             sometimes(i * 3, row), [&] { return keepingSometimes(nextRow)(choose, i, rows, row); },
             [&] { return update(rows, i, row); });
       }},
      {"exchange", keepingSometimes([](X i, X rows, X row) {
         return update(update(rows, i, take(rows, i + 1) + row), i + 1, take(rows, i));
       })},
      {"slice", keepingSometimes([](X i, X rows, X row) {
         return op("updateSlice", {rows, i, op("stack", {row, take(rows, i) * 0.5})});
       })},
      {"repeated indices", keepingSometimes([](X i, X rows, X row) {
         return op("scatterAdd", {rows, op("stack", {i + 1, i, i + 1}), row + take(rows, i) * 0.25});
       })},
      {"a chain that reads its own writes", keepingSometimes([](X i, X rows, X row) {
         return nextRow(i + 1, op("scatterAdd", {nextRow(i, rows, row), i + 1, row}), row);
       })},
      {"a choice that rests on the write",
       [](const Chooser& choose, X i, X rows, X row) {
         const X proposal = nextRow(i, rows, row);
         return choose(
             sometimes(i, take(proposal, i + 1)), [&] { return rows; }, [&] { return proposal; });
       }},
  };
}

using Transform = std::function<X(const std::function<X(X)>& f, X row)>;

void expectRowsToCostRows(const Transform& transform, int64_t mostRowsPerTrip) {
  for (const auto& [name, trip] : trips()) {
    const auto runWith = [&, &trip = trip](const Chooser& choose) {
      const auto f = [&](X row) {
        const X last = forLoop(kRows - 2, {zeros({kRows, kWidth})},
                               [&](X i, const Xs& state) { return Xs{trip(choose, i, state[0], row)}; })[0];
        return op("sum", {op("sin", {last})});
      };
      return run({ramp(kWidth, 0.1, 0.03)}, [&](const Xs& in) { return Xs{transform(f, in[0])}; });
    };
    const Result result = runWith(byWhere);
    EXPECT_TRUE(isNear(result.outputs[0], runWith(byCond).outputs[0])) << name;
    EXPECT_LT(result.elements(), mostRowsPerTrip * kRows * kWidth) << name << "\n" << result.plan;
  }
}

X overTwoLanes(const std::function<X(X)>& f, X row) {
  return vmap({op("stack", {row, row * 1.1})}, [&](const Xs& lane) { return Xs{f(lane[0])}; })[0];
}

// A copy of the buffer would be `kRows` rows for each trip.
TEST(ChosenWrites, CostTheirRows) {
  expectRowsToCostRows([](const auto& f, X row) { return f(row); }, 30);
}

TEST(ChosenWrites, CostTheirRowsUnderGrad) {
  expectRowsToCostRows([](const auto& f, X row) { return grad(row, f); }, 80);
}

TEST(ChosenWrites, CostTheirRowsUnderVmap) { expectRowsToCostRows(overTwoLanes, 60); }

TEST(ChosenWrites, CostTheirRowsUnderGradOfVmap) {
  expectRowsToCostRows(
      [](const auto& f, X row) { return grad(row, [&](X x) { return op("sum", {overTwoLanes(f, x)}); }); },
      160);
}

TEST(ChosenWrites, ThePredicateMayVaryAlongOtherAxes) {
  const Result result = run({{1, -1, 1}}, [](const Xs& in) {
    return forLoop(kRows, {zeros({kRows, 3})}, [&](X i, const Xs& state) {
      return Xs{op("where", {0.0 < in[0], update(state[0], i, i), state[0]})};
    });
  });
  Numbers expected;
  for (const double row : ramp(kRows, 0, 1)) expected.insert(expected.end(), {row, 0, row});
  EXPECT_EQ(result.outputs[0], expected);
  EXPECT_LT(result.elements(), 10 * kRows * 3) << result.plan;
}

TEST(ChosenWrites, MayBeOnAnAxisThatTheBufferLacks) {
  const Result result = run({{1}}, [](const Xs& in) {
    return forLoop(kRows, {zeros({2 * kRows})}, [&](X i, const Xs& state) {
      const X folded = op("reshape", {state[0]}, Attrs().setShape("shape", {2, 1, 1, 1, 1, kRows}));
      const X written = op("update", {folded, i, i}, Attrs().setInteger("axis", 5));
      const X flat = op("reshape", {written}, Attrs().setShape("shape", {2 * kRows}));
      return Xs{op("where", {0.0 < op("sum", {in[0]}), flat, state[0]})};
    });
  });
  EXPECT_EQ(result.outputs[0], core::joined(ramp(kRows, 0, 1), ramp(kRows, 0, 1)));
  EXPECT_LT(result.elements(), 20 * kRows) << result.plan;
}

TEST(ChosenWrites, AWriteThatIsNotChosenChangesNoBit) {
  const Numbers buffer{-0.0, NAN, INFINITY, 0.0, 5};
  for (const char* write : {"update", "scatterAdd"}) {
    for (const double index : {0, 1, 2, 3}) {
      for (const double value : Numbers{0, NAN, -INFINITY}) {
        const Result result = run({buffer, {index}, {value}}, [&](const Xs& in) {
          return Xs{op("where", {in[1] < 0, op(write, in), in[0]})};
        });
        EXPECT_EQ(std::memcmp(result.outputs[0].data(), buffer.data(), sizeof(double) * buffer.size()), 0)
            << write << " of " << value << " at " << index;
      }
    }
  }
}

TEST(ChosenWrites, ABadIndexFailsEvenIfItsWriteIsNotChosen) {
  for (const char* write : {"update", "scatterAdd"}) {
    const auto errorWith = [&](const std::function<X(X, const Xs&)>& use) {
      return errorOf([&] {
        run({{1, 2, 3}, {7}, {0}}, [&](const Xs& in) { return Xs{use(op(write, in), in)}; });
      });
    };
    const std::string plain = errorWith([](X written, const Xs&) { return written; });
    EXPECT_TRUE(isError(plain, "value", {write, "7"}));
    EXPECT_EQ(errorWith([](X written, const Xs& in) {
                return op("where", {in[1] < 0, written, in[0]});
              }),
              plain);
    EXPECT_EQ(errorWith([](X written, const Xs& in) {
                return op("where", {op("sum", {written}) < 0, written, in[0]});
              }),
              plain);
  }
}

}  // namespace
}  // namespace gyre::sketch
