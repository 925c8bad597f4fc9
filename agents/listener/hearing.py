"""From audio to 32 terms, one for each interval from 10 ms to 1 s (Appendix A), or each place."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from intertrial.agents.listening import SAMPLE_RATE, WIDE_RATE, Sound, pip
from intertrial.arrays import Floats

INTERVALS_MS = np.geomspace(10, 1000, 32)
_FRAME_MS = 2
_INTEGRATION_S = 0.004
_CENTRES_HZ = 90 * 2 ** (np.arange(129) / 24)
_RINGING = 2048  # samples, by when the lowest filter has fallen 80 dB
_BLOCK = 512
_FFT = _BLOCK + _RINGING
_PLACES_HZ = np.geomspace(80, 15_000, len(INTERVALS_MS))
_BANDWIDTH = 0.25  # of the centre. Narrower filters leave gaps, where thresholds would be worse.
_PIP_SAMPLES = 4096


@cache
def _channel_spectra() -> NDArray[np.complex64]:
    """Fourth-order gammatone filters of unit gain, each less its upper neighbour."""
    from scipy import fft

    time = np.arange(_RINGING) / SAMPLE_RATE
    centres = _CENTRES_HZ[:, None]
    phase = 2 * np.pi * centres * time
    impulses = time**3 * np.exp(-phase / 8) * np.cos(phase)
    impulses /= np.abs(np.sum(impulses * np.exp(-1j * phase), axis=1, keepdims=True))
    return np.asarray(fft.rfft(impulses[:-1] - impulses[1:], _FFT), np.complex64)


def _excitation(samples: Floats) -> Floats:
    """Rectified channels, summed. Filtering is by overlap-add, in blocks that skip silence."""
    from scipy import fft

    total = np.zeros(len(samples) + _FFT)
    channels = np.zeros((len(_CENTRES_HZ) - 1, _FFT), np.float32)
    sounding = np.flatnonzero(samples)
    start = int(sounding[0]) if len(sounding) else len(samples)
    while start < len(samples):
        block = samples[start : start + _BLOCK].astype(np.float32)
        channels += fft.irfft(_channel_spectra() * fft.rfft(block, _FFT), _FFT)
        following = np.searchsorted(sounding, start + _BLOCK)
        end = int(sounding[following]) if following < len(sounding) else len(samples)
        done = min(end - start, _FFT)
        total[start : start + done] = np.maximum(channels[:, :done], 0).sum(axis=0)
        channels[:, : _FFT - done] = channels[:, done:]
        channels[:, _FFT - done :] = 0
        start = end
    return total[: len(samples)]


def onsets(samples: Floats, rate: int = SAMPLE_RATE) -> Floats:
    """Eq. 1 in 2 ms frames, scaled so that the rise of the loudest sound sums to 1.

    At four times the usual `rate`, the same filters lie two octaves higher.
    """
    frame = rate * _FRAME_MS // 1000
    leak = np.exp(-np.arange(20 * _INTEGRATION_S * rate) / (_INTEGRATION_S * rate))
    # Summing over channels first is the same as integrating each, since both are linear.
    frames = np.convolve(_excitation(samples), leak)[frame - 1 : len(samples) : frame]
    rises: Floats = np.maximum(np.diff(frames), 0)
    return rises / frames.max() if rises.any() else rises


def representation(samples: Floats, rate: int = SAMPLE_RATE) -> Floats:
    """Eq. 2 and 3, without noise. Windows have a peak of 1, not the paper's unit norm."""
    rises = onsets(samples, rate)
    terms = np.zeros(len(INTERVALS_MS))
    for term, frames in enumerate(INTERVALS_MS / _FRAME_MS):
        half, lag = math.floor(0.45 * frames), round(frames)
        window = np.exp(-0.5 * (2.5 * (np.arange(math.floor(0.9 * frames) + 1) - half) / half) ** 2)
        smoothed = np.convolve(rises, window)
        terms[term] = np.max(smoothed[lag:] * smoothed[:-lag], initial=0)
    return terms


@lru_cache(maxsize=20_000)
def heard(sound: Sound) -> Floats:
    """A staircase visits few sounds, so each goes through the cochlea once."""
    return representation(sound.samples(), sound.rate)


@cache
def _power_gains() -> Floats:
    """Of fourth-order gammatone filters."""
    from scipy import fft

    detuning = (fft.rfftfreq(_PIP_SAMPLES, 1 / WIDE_RATE) / _PLACES_HZ[:, None] - 1) / _BANDWIDTH
    return np.asarray((1 + detuning**2) ** -4)


@lru_cache(maxsize=20_000)
def place(frequency: float) -> Floats:
    """One pip's rms at each place along the cochlea, scaled to a length of 1. Not in the paper."""
    from scipy import fft

    power = np.abs(fft.rfft(pip(np.arange(_PIP_SAMPLES) / WIDE_RATE, frequency))) ** 2
    terms: Floats = np.sqrt(_power_gains() @ power)
    return terms / np.linalg.norm(terms)
