"""SciPy's inverse transform and its forward one, in the signal's own precision and in place where it can."""

import numpy as np
from numpy import ndarray
from peer import Call, serve
from scipy import fft


def round_trip(signal: str, axes: list[int], dtype: str, shape: list[int]) -> Call:
    """The type and shape also tell apart the signals that come in one file after another."""
    samples = np.load(signal).astype(dtype).reshape(shape)
    forward, inverse = (fft.fftn, fft.ifftn) if np.iscomplexobj(samples) else (fft.rfftn, fft.irfftn)
    spectrum = forward(samples, axes=axes)

    def call() -> ndarray:
        nonlocal spectrum
        spectrum = forward(inverse(spectrum, axes=axes, overwrite_x=True), axes=axes, overwrite_x=True)
        return spectrum

    return call


serve({"fft": round_trip})
