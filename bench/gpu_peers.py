"""The peers' side of gpu.py: `gpu_peers.py jax|torch cuda|cpu WORKLOAD SIZE COUNT` prints one line of JSON.

The workloads are those of gpu_workloads.hpp. As there, a call goes from the host's memory to the host's memory.
"""

import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

WIDTH, STEP = 20, 0.005
WARM_UPS, SAMPLES = 2, 9

Call = Callable[[], Any]


class Unavailable(Exception):
    pass


def pulse_and_drift(points: int) -> tuple[Any, Any]:
    import numpy as np

    pulse = 1.5 / np.cosh((np.arange(points) / points - 0.5) * WIDTH)
    wavenumber = 2 * np.pi * np.fft.fftfreq(points, WIDTH / points)
    return pulse.astype(np.complex64), np.exp(-0.5j * STEP * wavenumber**2).astype(np.complex64)


def jax_call(device: str, name: str, size: int, count: int) -> Call:
    import jax
    import jax.numpy as jnp
    import numpy as np

    if jax.default_backend() != {"cuda": "gpu", "cpu": "cpu"}[device]:
        raise Unavailable(f"JAX here runs on {jax.default_backend()}")

    # The count is a constant, which spares XLA a wait for the device on each trip.
    def evolve(pulse: Any, drift: Any) -> Any:
        def trip(_: Any, u: Any) -> Any:
            phase = STEP * (u.real**2 + u.imag**2)
            return jnp.fft.ifft(jnp.fft.fft(u * jax.lax.complex(jnp.cos(phase), jnp.sin(phase))) * drift)

        return jax.lax.fori_loop(0, count, trip, pulse)

    def escape(c: Any) -> Any:
        return jax.lax.while_loop(
            lambda state: (state[0].real ** 2 + state[0].imag ** 2 <= 4) & (state[1] < count),
            lambda state: (state[0] * state[0] + c, state[1] + 1),
            (jnp.zeros_like(c), jnp.int32(0)),
        )[1]

    if name == "split-step":
        function, inputs = jax.jit(evolve), list(pulse_and_drift(size))
    else:
        along = 3 * np.arange(size) / size
        points = (along - 2)[None, :] + 1j * (along - 1.5)[:, None]
        function, inputs = jax.jit(jax.vmap(escape)), [points.astype(np.complex64).ravel()]
    return lambda: np.asarray(function(*inputs))


def torch_call(device: str, _name: str, size: int, count: int) -> Call:
    """Split-step as an eager loop."""
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise Unavailable("PyTorch here sees no GPU")
    inputs = [torch.from_numpy(array) for array in pulse_and_drift(size)]
    one = torch.ones((), device=device)

    @torch.inference_mode()
    def evolve() -> Any:
        u, drift = (tensor.to(device) for tensor in inputs)
        for _ in range(count):
            u = torch.fft.ifft(torch.fft.fft(u * torch.polar(one, u.abs().square_().mul_(STEP))).mul_(drift))
        return u.cpu().numpy()

    return evolve


def measure(peer: str, device: str, name: str, size: int, count: int) -> dict[str, float]:
    if importlib.util.find_spec(peer) is None:
        raise Unavailable("not installed")
    call = {"jax": jax_call, "torch": torch_call}[peer](device, name, size, count)
    samples = []
    for _ in range(WARM_UPS + SAMPLES):
        start = time.perf_counter()
        result = call()
        samples.append(time.perf_counter() - start)
    return {"seconds": statistics.median(samples[WARM_UPS:]), "meanMagnitude": float(abs(result).mean(dtype=float))}


if __name__ == "__main__":
    try:
        print(json.dumps(measure(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]), int(sys.argv[5]))))
    except Unavailable as reason:
        print(json.dumps({"skipped": str(reason)}))
