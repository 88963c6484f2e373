"""The sides of `./dev gpu-check` that are Python: `gpu_peers.py jax|torch cuda|cpu` serves gpu_sides.py.

The workloads are those of gpu_workloads.hpp, and the clocks those of gpu_timing.hpp.
"""

import importlib.util
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpu_sides import Figures, Skipped

WIDTH, STEP = 20, 0.005
WARM_UPS, FEWEST_SAMPLES, LEAST_SECONDS = 2, 5, 0.2

Array = Any
Arrays = dict[str, Array]


def median_time(call: Callable[[], object]) -> float:
    for _ in range(WARM_UPS):
        call()
    samples: list[float] = []
    end = time.perf_counter() + LEAST_SECONDS
    while len(samples) < FEWEST_SAMPLES or time.perf_counter() < end:
        start = time.perf_counter()
        result = call()
        samples.append(time.perf_counter() - start)
        del result  # off the clock, as on Gyre's side
    return statistics.median_high(samples)


def measure(on_device: Callable[[], object], whole: Callable[[], Array]) -> tuple[Figures, Array]:
    figures = {"device": median_time(on_device), "whole": median_time(whole)}
    result = whole()
    return {**figures, "magnitude": float(abs(result).mean(dtype=float))}, result


def inputs_of(name: str, size: int, count: int) -> Arrays:
    import numpy as np

    if name == "fft":
        # Not Gyre's numbers, but the mean magnitude is the same.
        return {"rows": (2 * np.random.default_rng(1).random((count, 2 * size), np.float32) - 1).view(np.complex64)}
    if name == "split-step":
        pulse = 1.5 / np.cosh((np.arange(size) / size - 0.5) * WIDTH)
        wavenumber = 2 * np.pi * np.fft.fftfreq(size, WIDTH / size)
        return {"pulse": pulse.astype(np.complex64), "drift": np.exp(-0.5j * STEP * wavenumber**2).astype(np.complex64)}
    along = 3 * np.arange(size) / size
    return {"c": ((along - 2)[None, :] + 1j * (along - 1.5)[:, None]).astype(np.complex64).ravel()}


def jax_workload(name: str, count: int) -> Callable[..., Array]:
    import jax
    import jax.numpy as jnp

    def transform(rows: Array) -> Array:
        return jnp.fft.fft(rows)

    # The count is a constant, which spares XLA a wait for the device on each trip.
    def evolve(pulse: Array, drift: Array) -> Array:
        def trip(_: Array, u: Array) -> Array:
            phase = STEP * (u.real**2 + u.imag**2)
            return jnp.fft.ifft(jnp.fft.fft(u * jax.lax.complex(jnp.cos(phase), jnp.sin(phase))) * drift)

        return jax.lax.fori_loop(0, count, trip, pulse)

    def escape(c: Array) -> Array:
        return jax.lax.while_loop(
            lambda state: (state[0].real ** 2 + state[0].imag ** 2 <= 4) & (state[1] < count),
            lambda state: (state[0] * state[0] + c, state[1] + 1),
            (jnp.zeros_like(c), jnp.int32(0)),
        )[1]

    functions: dict[str, Callable[..., Array]] = {
        "fft": transform,
        "split-step": evolve,
        "mandelbrot": jax.vmap(escape),
    }
    return functions[name]


def time_jax(function: Callable[..., Array], arrays: Arrays) -> tuple[Figures, Array]:
    import jax
    import numpy as np
    from twins import is_double

    # By default JAX multiplies matrices in TF32 on a GPU, where Gyre keeps all of float32.
    with jax.enable_x64(is_double(arrays)), jax.default_matmul_precision("highest"):
        run = jax.jit(function)
        resident = jax.block_until_ready(jax.device_put(arrays))
        return measure(lambda: run(**resident).block_until_ready(), lambda: np.asarray(run(**arrays)))


def answer_with_jax(device: str, name: str, first: str, second: str) -> Figures:
    import jax
    import numpy as np
    from twins import TWINS

    if jax.default_backend() != {"cuda": "gpu", "cpu": "cpu"}[device]:
        raise Skipped(f"JAX here runs on {jax.default_backend()}")
    if name != "saved":
        return time_jax(jax_workload(name, int(second)), inputs_of(name, int(first), int(second)))[0]
    folder = Path(first)
    figures, result = time_jax(TWINS[folder.name], {file.stem: np.load(file) for file in folder.glob("*.npy")})
    np.save(second, result)
    return figures


def answer_with_torch(device: str, name: str, size: str, count: str) -> Figures:
    """Split-step as an eager loop."""
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise Skipped("PyTorch here sees no GPU")
    inputs = [torch.from_numpy(array) for array in inputs_of(name, int(size), int(count)).values()]
    resident = [tensor.to(device) for tensor in inputs]
    one = torch.ones((), device=device)

    def evolve(u: Array, drift: Array) -> Array:
        for _ in range(int(count)):
            u = torch.fft.ifft(torch.fft.fft(u * torch.polar(one, u.abs().square_().mul_(STEP))).mul_(drift))
        return u

    def on_device() -> Array:
        u = evolve(*resident)
        getattr(torch, device).synchronize()
        return u

    with torch.inference_mode():
        return measure(on_device, lambda: evolve(*(tensor.to(device) for tensor in inputs)).cpu().numpy())[0]


def main(peer: str, device: str) -> None:
    # JAX would take three quarters of the memory that the other sides share.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    sys.path.insert(0, str(Path(__file__).with_name("everyday")))
    answer = {"jax": answer_with_jax, "torch": answer_with_torch}[peer]
    for line in sys.stdin:
        try:
            if importlib.util.find_spec(peer) is None:
                raise Skipped("not installed")
            figures = answer(device, *line.removesuffix("\n").split("\t"))
            print(*(f"{name}={value}" for name, value in figures.items()), flush=True)
        except Skipped as reason:
            print(f"skipped: {reason}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
