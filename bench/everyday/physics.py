"""The programs of physics.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax, random

Triple = tuple[Array, Array, Array]

EAST = (0, 1, 0, -1, 0, 1, -1, -1, 1)
NORTH = (0, 0, 1, 0, -1, 1, 1, -1, -1)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)
WEIGHTS = tuple(share / 36 for share in (16, 4, 4, 4, 4, 1, 1, 1, 1))


def lattice_boltzmann(solid: Array, inflow: Array) -> Array:
    east, north, weights = (jnp.array(values, jnp.float32)[:, None, None] for values in (EAST, NORTH, WEIGHTS))

    def moments(f: Array) -> Triple:
        density = f.sum(axis=0)
        return density, (f * east).sum(axis=0) / density, (f * north).sum(axis=0) / density

    def equilibrium(density: Array | float, u: Array, v: Array) -> Array:
        along = east * u + north * v
        return weights * density * (3 * along + 4.5 * along**2 - 1.5 * (u**2 + v**2) + 1)

    def trip(_: Array, f: Array) -> Array:
        leaving = jnp.where(solid, f[jnp.array(OPPOSITE)], f + 1.6 * (equilibrium(*moments(f)) - f))
        return jnp.stack([jnp.roll(leaving[k], (NORTH[k], EAST[k]), (0, 1)) for k in range(9)])

    _, u, v = moments(lax.fori_loop(0, 100, trip, equilibrium(1, inflow, jnp.zeros_like(inflow))))
    return jnp.sqrt(u**2 + v**2)


def lennard_jones(positions: Array, velocities: Array) -> Array:
    box, cut_off, dt = 6, 2.5, 0.004

    def forces(x: Array) -> Array:
        direct = x[:, None] - x
        apart = direct - box * jnp.round(direct / box)
        squared = (apart**2).sum(axis=2)
        inverse = jnp.where((squared > 0) & (squared < cut_off**2), 1 / squared, 0)
        sixth = inverse**3
        return (apart * (inverse * sixth * (48 * sixth - 24))[:, :, None]).sum(axis=1)

    def trip(_: Array, state: Triple) -> Triple:
        x, v, a = state
        halfway = v + dt / 2 * a
        x = (x + dt * halfway) % box
        a = forces(x)
        return x, halfway + dt / 2 * a, a

    return lax.fori_loop(0, 100, trip, (positions, velocities, forces(positions)))[1]


def quantum_circuit(angles: Array) -> Array:
    qubits = 11
    basis = jnp.arange(2**qubits)
    signs = 1 - 2 * (lax.population_count(basis & (basis >> 1)) % 2)

    def layer(state: Array, turns: Array) -> tuple[Array, None]:
        for q in range(qubits):
            stay, flip = jnp.cos(turns[q] / 2), -1j * jnp.sin(turns[q] / 2)
            gate = jnp.array([[stay, flip], [flip, stay]])
            state = jnp.einsum("ab,ibj->iaj", gate, state.reshape(-1, 2, 2**q)).reshape(-1)
        return state * signs, None

    return jnp.abs(lax.scan(layer, (basis == 0).astype(jnp.complex64), angles)[0]) ** 2


def wave_packet(potential: Array, envelope: Array) -> Array:
    beside = -0.25j

    def factor(last: Array, d: Array) -> tuple[Array, Array]:
        inverse = 1 / (d - beside**2 * last)
        return inverse, inverse

    def down(last: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
        value = (row[0] - beside * last) * row[1]
        return value, value

    def up(last: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
        value = row[0] - beside * row[1] * last
        return value, value

    zero = jnp.zeros((), jnp.complex128)
    inverses = lax.scan(factor, zero, 1 + 0.5j * (potential + 1))[1]

    def trip(_: Array, psi: Array) -> Array:
        swept = lax.scan(down, zero, (psi, inverses))[1]
        return 2 * lax.scan(up, zero, (swept, inverses), reverse=True)[1] - psi

    return jnp.abs(lax.fori_loop(0, 250, trip, envelope * jnp.exp(0.7j * jnp.arange(501)))) ** 2


def gillespie(keys: Array, rates: Array) -> Array:
    changes = jnp.array([[1, 0], [-1, 0], [0, 1], [0, -1]], jnp.int32)

    def cell(key: Array) -> Array:
        def react(state: Triple) -> Triple:
            time, counts, events = state
            messengers, proteins = counts
            running = jnp.cumsum(rates * jnp.array([1, messengers, messengers, proteins]))
            wait, luck = random.uniform(random.fold_in(key, events), (2,))
            time -= jnp.log1p(-wait) / running[-1]
            change = changes[jnp.argmax(running > luck * running[-1])]
            return time, jnp.where(time < 15, counts + change, counts), events + 1

        start = (jnp.zeros(()), jnp.zeros(2, jnp.int32), jnp.zeros((), jnp.int32))
        return lax.while_loop(lambda state: state[0] < 15, react, start)[1][1]

    return jax.vmap(cell)(keys)
