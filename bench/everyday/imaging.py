"""The programs of imaging.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.ndimage import map_coordinates

Pair = tuple[Array, Array]
Triple = tuple[Array, Array, Array]


def ray_march(rays: Array, eye: Array, light: Array) -> Array:
    def distance(point: Array) -> Array:
        x, y, z = point
        ring = jnp.sqrt((jnp.sqrt(x**2 + z**2) - 1) ** 2 + y**2)
        return jnp.minimum(ring - 0.35, y + 0.8)

    def is_flying(state: Triple) -> Array:
        t, gap, steps = state
        return (gap > 1e-3) & (t < 20) & (steps < 80)

    def pixel(ray: Array) -> Array:
        def advance(state: Triple) -> Triple:
            t, gap, steps = state
            return t + gap, distance(eye + (t + gap) * ray), steps + 1

        t = lax.while_loop(is_flying, advance, (jnp.zeros(()), distance(eye), jnp.zeros((), int)))[0]
        facing = jax.grad(distance)(eye + t * ray) @ light
        return jnp.where(t < 20, (jnp.maximum(facing, 0) + 0.1) * jnp.exp(-0.2 * t), 0)

    return jax.vmap(pixel)(rays)


def optical_flow(before: Array, after: Array, rows: Array, columns: Array) -> Array:
    down, right = jnp.mgrid[-5:6, -5:6].reshape(2, -1)

    def track(row: Array, column: Array) -> Array:
        def patch(dy: int, dx: int) -> Array:
            return lax.dynamic_slice(before, (row + dy - 5, column + dx - 5), (11, 11)).ravel()

        slopes = jnp.stack([patch(1, 0) - patch(-1, 0), patch(0, 1) - patch(0, -1)]) / 2
        template, normal = patch(0, 0), slopes @ slopes.T

        def refine(state: Triple) -> Triple:
            flow, _, trips = state
            seen = map_coordinates(after, [row + down + flow[0], column + right + flow[1]], order=1, mode="nearest")
            step = jnp.linalg.solve(normal, slopes @ (template - seen))
            return jnp.clip(flow + step, -8, 8), jnp.linalg.norm(step), trips + 1

        start = (jnp.zeros(2), jnp.ones(()), jnp.zeros((), int))
        return lax.while_loop(lambda state: (state[1] > 1e-3) & (state[2] < 20), refine, start)[0]

    return jax.vmap(track)(rows, columns)


def seam_carving(picture: Array) -> Array:
    width, seams, far = 141, 40, 10**6
    columns = jnp.arange(width)

    def descend(above: Array, energy: Array) -> Pair:
        best = jnp.minimum(jnp.minimum(above[:-2], above[1:-1]), above[2:])
        costs = jnp.pad(best + energy, 1, constant_values=10**9)
        return costs, costs

    def climb(below: Array, costs: Array) -> Pair:
        column = below + lax.dynamic_slice(costs, (below,), (3,)).argmin() - 1
        return column, column

    def carve(gone: Array, image: Array) -> Array:
        sideways = jnp.diff(image, axis=1, prepend=image[:, :1])
        downward = jnp.diff(image, axis=0, prepend=image[:1])
        energy = jnp.where(columns + gone < width, jnp.abs(sideways) + jnp.abs(downward), far)
        last, costs = lax.scan(descend, jnp.zeros(width + 2, int), energy)
        seam = lax.scan(climb, last.argmin() - 1, costs, reverse=True)[1]
        return jnp.where(columns < seam[:, None], image, jnp.roll(image, -1, 1))

    return lax.fori_loop(0, seams, carve, picture)[:, : width - seams]
