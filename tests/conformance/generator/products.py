"""einsum, and the products that are cases of it."""

import numpy as np
from references import REFERENCES
from table import ALL, INEXACT, NUMBERS, Table, array, gy

REFERENCES.update({name: getattr(np, name) for name in ("einsum", "tensordot", "outer", "kron", "cross", "trace")})

# The sizes of each operand's axes, as digits.
SUBSCRIPTS = {
    "ij": "23",
    "ji": "23",
    "aB": "23",
    "ij->": "23",
    "ijk->ki": "232",
    "ii": "33",
    "ii->i": "33",
    "iji->ji": "232",
    "iii->i": "222",
    "ijij->j": "2323",
    ",": " ",
    ",ij->ji": " 23",
    "i,i": "3 3",
    "i,j": "2 3",
    "ij,ji->": "23 32",
    "ij,ij->i": "23 23",
    "ij,j": "23 3",
    "i,ij": "2 23",
    "ij,kj->ki": "23 23",
    "ji,jk->ik": "32 34",
    " i j , j k -> i k ": "23 32",
    "ij,jk->": "23 32",
    "iij,jk": "223 32",
    "bij,bjk->bik": "223 232",
    "ibj,jkb->kbi": "223 322",
    "ijk,jkl": "223 232",
    "ijk,kjl->li": "223 322",
    "ij,bjk->bik": "23 232",
    "...ij,...jk": "2123 232",
    "i...,i...->...": "32 31",
    "i...j,j->...i": "2123 3",
    "...ii->...i": "233",
    "...i,i->": "3 3",
    "ij,jk->ik": "21 32",
    "ij,ij->ij": "13 21",
    "i,ij,j": "2 23 3",
    "ij,jk,kl->li": "23 32 23",
    "ij,jk,ki": "23 32 22",
    "i,i,i->i": "3 3 3",
    "ia,ja,ka->ijk": "22 32 22",
    "ij,kl,jm,lm->ik": "23 22 32 22",
    "ab,bc,cd->ad": "20 03 32",
    "ab,bc": "02 23",
    "abcde,efghi,ihgfdc->ab": "21212 22121 121212",
}


def add_einsum(t: Table) -> None:
    t.begin("einsum")
    for subscripts, sizes in SUBSCRIPTS.items():
        t.near(gy.einsum(subscripts, *[t.sample("float64", *map(int, shape), low=0) for shape in sizes.split(" ")]))
    for dtype in ALL:
        a, b = t.sample(dtype, 2, 3), t.sample(dtype, 3, 2)
        add = t.near if dtype in INEXACT else t.exact
        add(gy.einsum("ij,jk,k->i", a, b, t.sample(dtype, 2)))
        add(gy.einsum("ij,ji->j", a, b))
        add(gy.einsum("ij->i", a))
    a, b = t.sample("float64", 2, 3), t.sample("float64", 3, 2)
    t.near(gy.einsum("ij,jk", t.sample("float32", 2, 3), t.sample("complex128", 3, 2)))
    t.near(gy.einsum(",i", 2, t.sample("float32", 2)), dtype="float32")
    # Wide enough for the leading axis to become a stack.
    t.near(gy.einsum("ij,bjk->bik", t.sample("float64", 2, 2), gy.tile(t.sample("float64", 2, 2, 2), 8)))
    # Too many operands to try every order.
    chain = ",".join(chr(97 + place) + chr(98 + place) for place in range(12))
    links = [t.sample("float64", 2, 2, low=0.2, high=0.8)] * 12
    t.near(gy.einsum(chain, *links), like=gy.einsum(chain, *links, optimize=True))
    t.near(gy.einsum(",".join("ijk" * 4), *[t.sample("float64", 2, low=0.5, high=1.5)] * 12))
    t.exact(gy.einsum("ii", array([[1, np.nan], [np.inf, 2]])), edge=True)
    large = array([2**30, 2**30, -(2**30)], "int32")
    t.exact(gy.einsum("i,i", large, np.ones(3, "int32")))
    t.error(gy.einsum("i,i", large, large), "value", "does not fit int32")
    t.error(gy.einsum("ij,jk", a, a), "shape", "'ij,jk'", "'j' has the size 2", "float64[2, 3]")
    t.error(gy.einsum("ii", t.sample("float64", 1, 2)), "shape", "'ii'", "float64[1, 2]")
    t.error(gy.einsum("...,...", a, b), "shape", "'...' has the size 3")
    t.error(gy.einsum("ijk", a), "shape", "'ijk'", "3 subscripts", "float64[2, 3]")
    t.error(gy.einsum("i" * 300, a), "shape", "'iii", "300 subscripts")
    t.error(gy.einsum("ij,jk", a), "value", "'ij,jk'", "2 operands, not 1")
    t.error(gy.einsum("ij->k", a), "value", "'ij->k'", "'k', which no operand has")
    t.error(gy.einsum("ij->ii", a), "value", "'i' twice")
    t.error(gy.einsum("i...->i", a), "value", "needs a '...'")
    for subscripts, place in (("i1", 2), ("ij-i", 3), ("ij->i->j", 6), ("..i", 1), ("......", 4), ("ij->i,j", 6)):
        t.error(gy.einsum(subscripts, a), "value", f"'{subscripts}'", f"character {place} ")
    t.error(gy.einsum("ab,cd,ef,gh,ij", *[a] * 5), "shape", "more than 8 axes")
    t.error(gy.einsum("," * 256, *[1] * 257), "limit", "256")


def add_products(t: Table) -> None:
    t.begin("products")
    for dtype in NUMBERS:
        add = t.near if dtype in INEXACT else t.exact
        add(gy.tensordot(t.sample(dtype, 2, 2, 3), t.sample(dtype, 2, 3, 2)))
        add(gy.outer(t.sample(dtype, 2), t.sample(dtype, 3)))
        add(gy.kron(t.sample(dtype, 2, 2), t.sample(dtype, 2, 3)))
        add(gy.cross(t.sample(dtype, 2, 3), t.sample(dtype, 3)))
        add(gy.trace(t.sample(dtype, 3, 3, 2)))
    a, b = t.sample("float64", 2, 3), t.sample("float64", 3, 2)
    empty, scalar, truths = t.sample("float64", 0, 3), t.sample("float64"), t.sample("bool", 2, 2)
    for axes in (0, 1, [[0], [1]], [[-1, 0], [0, 1]], [0, 1]):
        t.near(gy.tensordot(a, b, axes=axes))
    t.near(gy.tensordot(a, b, axes=[[], []]))
    t.exact(gy.tensordot(empty, empty, axes=[0, 0]))
    for op in (gy.outer, gy.kron):
        t.exact(op(a, t.sample("float64", 2)))
        t.exact(op(scalar, b))
        t.exact(op(a, empty))
        t.exact(op(truths, truths))
        t.exact(op(t.sample("int32", 2), 3))
        t.error(op(array([2**16], "int32"), array([2**15], "int32")), "value", "does not fit int32")
    t.exact(gy.kron(t.sample("float32", 2, 1, 1, 1, 2), t.sample("float32", 1, 2, 1, 1, 1, 2)))
    t.near(gy.cross(b, t.sample("float64", 3, 1), axis=0))
    t.near(gy.cross(b, t.sample("float64", 2, 1, 3), axisa=0, axisc=1))
    t.exact(gy.cross(empty, t.sample("float64", 3)))
    t.exact(gy.cross(array([2**20] * 3, "int32"), array([2**20, 2**20, 2**20 + 1], "int32")))
    t.near(gy.trace(t.sample("float64", 2, 3, 3), offset=-1, axis1=-2, axis2=-1))
    t.exact(gy.trace(empty))
    t.exact(gy.trace(truths))
    t.exact(gy.trace(array([[1, np.nan], [np.inf, 2]])), edge=True)
    t.error(gy.tensordot(a, b), "shape", "float64[2, 3] and float64[3, 2]")
    t.error(gy.tensordot(a, t.sample("float64", 1), axes=1), "shape", "float64[2, 3] and float64[1]")
    t.error(gy.tensordot(a, b, axes=3), "shape", "3 axes")
    t.error(gy.tensordot(a, b, axes=[[0, 0], [1, 0]]), "value", "repeated")
    t.error(gy.tensordot(*[t.sample("float64", *[1] * 5)] * 2, axes=0), "shape", "at most 8 axes")
    t.error(gy.cross(a, b), "shape", "3 entries", "float64[2, 3] and float64[3, 2]")
    t.error(gy.cross(a, t.sample("float64", 3, 3)), "shape", "float64[3, 3]")
    t.error(gy.trace(np.full((2, 2), 2**30, "int32")), "value", "does not fit int32")


TOPICS = (add_einsum, add_products)
