"""The workloads in NumPy with SciPy's FFT, in single precision and in place wherever that is faster."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view
from peer import Call, serve
from scipy import fft

FRAME, HOP = 1024, 256


def loaded(function: Callable[..., ndarray]) -> Callable[..., Call]:
    """Paths become arrays."""

    def prepare(**settings: str | float) -> Call:
        arguments = {name: np.load(value) if isinstance(value, str) else value for name, value in settings.items()}
        return partial(function, **arguments)

    return prepare


def griffin_lim(magnitudes: ndarray, guess: ndarray, trips: int) -> ndarray:
    frames, overlap = magnitudes.shape[0], FRAME // HOP
    window = np.hanning(FRAME + 1)[:-1].astype(np.float32)

    def overlap_add(pieces: ndarray) -> ndarray:
        rows = np.zeros((frames + overlap - 1, HOP), np.float32)
        for part in range(overlap):
            rows[part : part + frames] += pieces[:, part * HOP : (part + 1) * HOP]
        return rows.reshape(-1)[FRAME // 2 : FRAME // 2 + guess.size]

    weights = 1 / overlap_add(np.broadcast_to(window**2, (frames, FRAME)))
    signal = guess
    for _ in range(trips):
        padded = np.pad(signal, FRAME // 2, mode="reflect")
        spectrum = fft.rfft(sliding_window_view(padded, FRAME)[::HOP] * window, overwrite_x=True)
        scale = np.abs(spectrum)
        scale += 1e-8
        spectrum *= np.divide(magnitudes, scale, out=scale)
        pieces = fft.irfft(spectrum, overwrite_x=True)
        pieces *= window
        signal = overlap_add(pieces)
        signal *= weights
    return signal


def richardson_lucy(observed: ndarray, blur: ndarray, trips: int) -> ndarray:
    response = fft.rfft2(blur / blur.sum())
    flipped = response.conj()

    def convolve(x: ndarray, by: ndarray) -> ndarray:
        spectrum = fft.rfft2(x)
        spectrum *= by
        return fft.irfft2(spectrum, x.shape, overwrite_x=True)

    estimate = observed.copy()
    for _ in range(trips):
        blurred = convolve(estimate, response)
        estimate *= convolve(np.divide(observed, blurred, out=blurred), flipped)
    return estimate


serve(
    {
        "Griffin-Lim": loaded(griffin_lim),
        "Richardson-Lucy": loaded(richardson_lucy),
        "matmul": loaded(lambda x: x @ x),
        "matrix times vector": loaded(lambda x: x @ x[0]),
        "sum": loaded(lambda x: x.sum()),
        "sum of each row": loaded(lambda x: x.sum(axis=1)),
        "sum of each column": loaded(lambda x: x.sum(axis=0)),
        "max of each row": loaded(lambda x: x.max(axis=1)),
        "argmax of each row": loaded(lambda x: x.argmax(axis=1)),
        "cumsum of each row": loaded(lambda x: x.cumsum(axis=1)),
        "transpose": loaded(lambda x: x.T.copy()),
        "exp": loaded(lambda x: np.exp(x)),
        "take": loaded(lambda x, indices: x.reshape(-1).take(indices)),
        "sort each row": loaded(lambda x: np.sort(x)),
        "argsort each row": loaded(lambda x: np.argsort(x, kind="stable")),
    }
)
