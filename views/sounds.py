"""A sound's wave, its spectrum, and how the spectrum changes over time."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from peaslab.environments.builtin.datasets.clips import Clip
from peaslab.views.plots import COLOURS, STYLE, Plot, save_figure

FRAME = 0.025  # seconds
MOST_FRAMES = 1500
DEPTH = 80  # decibels below the loudest that are shown


def plot_clip(clip: Clip | str | Path, path: str | Path | None = None) -> Figure:
    """The wave, spectrum and spectrogram of a `clip` or a WAV file, saved if there is a `path`."""
    from scipy.signal import ShortTimeFFT, welch

    sound = clip if isinstance(clip, Clip) else Clip.from_file(clip)
    frame, rate = round(FRAME * sound.rate), sound.rate
    wave = np.pad(sound.samples, (0, max(0, frame - len(sound.samples))))
    pitches, power = welch(wave, rate, nperseg=min(len(wave), 4 * frame))
    hop = max(frame // 4, len(wave) // MOST_FRAMES)
    frames = ShortTimeFFT(np.hanning(frame), hop, rate)
    times = (0, len(wave) / rate)

    with matplotlib.rc_context(STYLE):
        figure = Plot(figsize=(6.5, 6), layout="constrained")
        top, middle, bottom = (figure.add_subplot(3, 1, place) for place in (1, 2, 3))
        top.plot(np.arange(len(wave)) / rate, wave, color=COLOURS[0], linewidth=0.6)
        top.set(title="Wave", xlabel="time (s)", ylabel="amplitude", xlim=times)
        image = middle.imshow(
            _decibels(frames.spectrogram(wave)),
            origin="lower",
            aspect="auto",
            extent=frames.extent(len(wave), center_bins=True),
            cmap="magma",
        )
        middle.set(title="Spectrogram", xlabel="time (s)", ylabel="frequency (Hz)", xlim=times)
        figure.colorbar(image, ax=middle, label="power (dB)", pad=0.01)
        bottom.plot(pitches, _decibels(power), color=COLOURS[1], linewidth=0.8)
        bottom.set(
            title="Spectrum", xlabel="frequency (Hz)", ylabel="power (dB)", xlim=(0, rate / 2)
        )
        if path is not None:
            save_figure(figure, path, dpi=150)
    return figure


def _decibels(power: np.ndarray) -> np.ndarray:
    """With 0 for the loudest."""
    return np.asarray(10 * np.log10(np.maximum(power / (power.max() or 1), 10 ** (-DEPTH / 10))))
