"""Griffin-Lim in NumPy, in double precision: `griffin_lim.py IN.npy TRIPS OUT.npy`."""

import sys

import numpy as np
from numpy.typing import NDArray

N_FFT = 1024
HOP = 256
WINDOW = np.hanning(N_FFT + 1)[:-1]


def stft(sound: NDArray[np.float64]) -> NDArray[np.complex128]:
    padded = np.pad(sound, N_FFT // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, N_FFT)[::HOP]
    return np.fft.rfft(frames * WINDOW)


def istft(spectrum: NDArray[np.complex128], length: int) -> NDArray[np.float64]:
    total = np.zeros(N_FFT + HOP * (len(spectrum) - 1))
    weight = np.zeros_like(total)
    for index, frame in enumerate(np.fft.irfft(spectrum, N_FFT)):
        place = slice(index * HOP, index * HOP + N_FFT)
        total[place] += frame * WINDOW
        weight[place] += WINDOW**2
    kept = slice(N_FFT // 2, N_FFT // 2 + length)
    return total[kept] / weight[kept]


def griffin_lim(audio: NDArray[np.float64], trips: int) -> NDArray[np.float64]:
    magnitude = np.abs(stft(audio))
    sound = istft(magnitude.astype(np.complex128), len(audio))
    for _ in range(trips):
        spectrum = stft(sound)
        sound = istft(spectrum * magnitude / np.maximum(np.abs(spectrum), 1e-12), len(audio))
    return sound


if __name__ == "__main__":
    np.save(sys.argv[3], griffin_lim(np.load(sys.argv[1]).astype(np.float64), int(sys.argv[2])))
