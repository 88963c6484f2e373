"""Linear algebra and random numbers."""

import numpy as np
from table import ALL, FLOATS, INEXACT, Array, Call, Number, Table, array, gy

PRODUCT_SHAPES = [
    ((3,), (3,)),
    ((2, 3), (3,)),
    ((3,), (3, 2)),
    ((2, 2, 3), (3, 2)),
    ((2, 3), (2, 3, 2)),
    ((3,), (2, 3, 2)),
    ((2, 1, 2, 3), (3, 3, 1)),
    ((2, 0), (0, 3)),
    ((0, 2), (2, 3)),
]


def dominant(t: Table, dtype: str, *shape: int) -> Array:
    """Well conditioned, and positive definite if its lower triangle is mirrored."""
    x = t.sample(dtype, *shape, low=-0.5, high=0.5)
    return np.where(np.eye(shape[-1], dtype=bool), x.real + 3, x).astype(dtype)


def add_products(t: Table) -> None:
    t.begin("products")
    for op in ("matmul", "dot"):
        for dtype in ALL:
            t.near(Call(op, (t.sample(dtype, 2, 3), t.sample(dtype, 3, 2)), {}))
        for first, second in PRODUCT_SHAPES:
            t.near(Call(op, (t.sample("complex128", *first), t.sample("complex128", *second)), {}))
        t.near(Call(op, (t.sample("float64", 2, 3), t.sample("complex128", 3)), {}))
        t.error(Call(op, (t.sample("float32", 2, 3), t.sample("int32", 2)), {}), "shape", "float32[2, 3] and int32[2]")
    t.near(gy.matmul(gy.transpose(t.sample("complex128", 3, 2)), gy.transpose(t.sample("complex128", 4, 3))))
    stacks = [gy.transpose(t.sample("float64", *shape), [0, 2, 1]) for shape in ((1, 3, 2), (2, 4, 3))]
    t.near(gy.matmul(*stacks))
    t.near(gy.matmul(t.sample("float64", 2, 2, 3), t.sample("float64", 1, 3, 2)))
    t.near(gy.dot(t.sample("float64"), t.sample("float64", 2, 2)))
    for dtype in ALL:
        t.near(gy.vdot(t.sample(dtype, 2, 2), t.sample(dtype, 4)))
    t.error(gy.matmul(t.sample("float32", 2), t.sample("int32")), "shape", "float32[2] and int32[]")
    t.error(gy.matmul(t.sample("float32", 2, 1, 1), t.sample("float32", 3, 1, 1)), "shape", "[2, 1, 1]", "[3, 1, 1]")
    t.error(gy.vdot(t.sample("float32", 2), t.sample("float32", 3)), "shape", "float32[2] and float32[3]")


def add_solvers(t: Table) -> None:
    t.begin("solvers")
    for dtype in INEXACT:
        for matrix, right in (((3, 3), (3,)), ((2, 3, 3), (3, 2)), ((2, 2), (2, 2, 1)), ((2, 2, 2), (2,))):
            t.near(gy.solve(dominant(t, dtype, *matrix), t.sample(dtype, *right)))
        for shape in ((1, 1), (3, 3), (2, 2, 2)):
            t.near(gy.cholesky(dominant(t, dtype, *shape)))
    t.near(gy.solve(array([[0, 1], [2, 0]]), t.sample("float64", 2)))
    t.near(gy.solve(array([[2, 1], [1, 3]], "int32"), array([1, 2], "int32")), edge=True, fixed=True)
    t.exact(gy.solve(t.sample("float32", 0, 0), t.sample("float32", 0)))
    t.exact(gy.cholesky(t.sample("float32", 0, 2, 2)))
    # Where NumPy raises an error, Gyre follows JAX.
    no = array(False, "bool")
    t.exact(gy.all(gy.isFinite(gy.solve(array([[1, 2], [2, 4]]), array([1, 1])))), like=no, edge=True)
    t.exact(gy.all(gy.isFinite(gy.cholesky(array([[1, 2], [2, 1]])))), like=no, edge=True)
    t.error(gy.solve(t.sample("float32", 2, 3), t.sample("float32", 2)), "shape", "float32[2, 3] and float32[2]")
    t.error(gy.solve(t.sample("float32", 2, 2), t.sample("float32", 3)), "shape", "float32[2, 2] and float32[3]")
    t.error(gy.cholesky(t.sample("float32", 2)), "shape", "float32[2]")


def add_random(t: Table) -> None:
    t.begin("random")
    for seed in (0, 42, -1, 2**40 + 7, array(-5, "int32"), array(2**32 - 1, "uint32"), Number(2**53 - 1)):
        t.exact(gy.random_key(seed), edge=True)
    # The published known answer of Threefry-2x32-20 for a key and a counter of zeros.
    t.exact(gy.random_foldIn(gy.random_key(0), 0), like=array([0x6B200159, 0x99BA4EFE], "uint32"))
    key = array([0x13198A2E, 0x03707344], "uint32")
    for count in ([], [0], [5]):
        t.exact(gy.random_split(key, *count))
    for number in (7, array(-2, "int32"), array(2**31 + 3, "uint32"), Number(3)):
        t.exact(gy.random_foldIn(key, number), edge=True)
    for dtype in FLOATS:
        for shape in ([], [2, 5]):
            t.exact(gy.random_uniform(key, shape, dtype=dtype))
            t.near(gy.random_normal(key, shape, dtype=dtype), 16)
    t.exact(gy.random_uniform(gy.random_key(array(9, "int32")), 3))
    t.exact(gy.random_uniform(key, [0, 2]))
    t.exact(gy.random_randint(key, [12], -3, 4))
    t.exact(gy.random_randint(key, [4], -(2**31), 2**31))
    t.exact(gy.random_randint(key, [3, 2], array([0, 1], "int32"), array([50, 100], "int32")))
    t.error(gy.random_key(0.5), "value", "0.5")
    t.error(gy.random_key(t.sample("int32", 2)), "shape", "int32[2]")
    t.error(gy.random_uniform(t.sample("float32", 2), [2]), "type", "float32[2]")
    t.error(gy.random_normal(t.sample("uint32", 3, 2), [2]), "shape", "uint32[3, 2]")
    t.error(gy.random_uniform(key, [2], dtype="int32"), "type", "int32")
    t.error(gy.random_randint(key, [2], 3, 3), "value", "high")


TOPICS = (add_products, add_solvers, add_random)
