"""Small whole programs. The reference runs their loops in Python."""

from table import COMPLEXES, FLOATS, Callback, Ref, Table, array, gy

i, j, n, u, x, y = map(Ref, "ijnuxy")


def count(value: int) -> object:
    return array(value, "int32")


def add_scalar_loops(t: Table) -> None:
    t.begin("loops")
    logistic = Callback(["i", ["x"]], [gy.mul(gy.mul(3.7, x), gy.sub(1, x))])
    for dtype in FLOATS:
        # It is chaotic, so a single rounding that differed would show.
        t.exact(gy.forLoop(count(200), logistic, [array([0.2, 0.41], dtype)]), edge=True)
    for trips in (0, 1, 4):
        rotate = Callback(["i", ["x", "y", "u"]], [y, gy.mul(u, x), x])
        t.exact(gy.forLoop(count(trips), rotate, [t.sample("float64", 2) for _ in range(3)]))

    halved = Callback([], [gy.floorDiv(n, 2)])
    tripled = Callback([], [gy.add(gy.mul(n, 3), 1)])
    collatz = Callback([["n", "i"]], [gy.cond(gy.equal(gy.mod(n, 2), 0), halved, tripled)[0], gy.add(i, 1)])
    t.exact(gy.whileLoop(Callback([["n", "i"]], gy.greater(n, 1)), collatz, [count(27), count(0)]))

    target = t.sample("float64", 3, low=1, high=3)
    unsettled = Callback([["x"]], gy.greater(gy.max(gy.abs(gy.sub(gy.square(x), target))), 1e-12))
    t.close(gy.whileLoop(unsettled, Callback([["x"]], [gy.mul(gy.add(x, gy.div(target, x)), 0.5)]), [target]))


def add_array_loops(t: Table) -> None:
    matrix = t.sample("float64", 3, 3, low=-1, high=1)
    hidden = gy.tanh(gy.add(gy.matmul(matrix, u), x))
    for reverse in (False, True):
        cell = Callback([["u"], ["x"]], [[hidden], [gy.sum(hidden)]])
        t.near(gy.scan(cell, [t.sample("float64", 3)], [t.sample("float64", 4, 3)], reverse=reverse))

    inner = gy.forLoop(i, Callback(["j", ["y"]], [gy.add(gy.sin(y), gy.take(matrix, j))]), [gy.take(x, i)])
    t.near(gy.forLoop(3, Callback(["i", ["x"]], [gy.update(x, i, inner[0])]), [t.sample("float64", 3, 3)]))

    # An index that is out of range is no error where the program never gets to it.
    unreached = [gy.add(x, gy.take(matrix, count(7)))]
    start = t.sample("float64", 3)
    t.exact(gy.forLoop(count(0), Callback(["i", ["x"]], unreached), [start]))


def add_spectral_loops(t: Table) -> None:
    for real, spectral in zip(FLOATS, COMPLEXES, strict=True):
        drift = gy.cis(gy.mul(gy.square(gy.fftfreq(12, d=0.1, dtype=real)), -0.02))
        kicked = gy.mul(u, gy.cis(gy.mul(gy.square(gy.abs(u)), 0.1)))
        split_step = Callback(["i", ["u"]], [gy.ifft(gy.mul(gy.fft(kicked), drift))])
        t.near(gy.forLoop(count(5), split_step, [t.sample(spectral, 12)]), 32)

        audio = t.sample(real, 21)
        phases = gy.cis(gy.angle(gy.stft(x, nFft=8)))
        estimate = gy.istft(gy.mul(gy.abs(gy.stft(audio, nFft=8)), phases), nFft=8, length=gy.dim(audio, 0))
        t.near(gy.forLoop(count(3), Callback(["i", ["x"]], [estimate]), [t.sample(real, 21)]), 64)


TOPICS = (add_scalar_loops, add_array_loops, add_spectral_loops)
