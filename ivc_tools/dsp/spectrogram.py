"""Audio as short-time spectra at its own rate, to be measured and filtered with one transform."""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import power_of
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import RATE, to_envelopes
from ivc_tools.dsp.stft import hop_length, istft, stft


class Spectrogram:
    def __init__(self, samples: Floats, rate: int) -> None:
        self._rate, self._hop, self._length = rate, hop_length(rate), len(samples)
        self._spectra = stft(samples, self._hop)
        self.step = rate / 2 / (self._spectra.shape[1] - 1)  # Hz from one bin to the next
        # Up to the top of the analysis, [T, bins].
        self.power = power_of(self._spectra[:, : int(RATE / 2 / self.step) + 1])

    def at_frames(self, f0: Floats) -> Floats:
        """A pitch track's value at each frame, [T]."""
        places = np.arange(len(self._spectra)) * (self._hop / (self._rate * FRAME_SHIFT))
        return np.asarray(f0.take(np.rint(places).astype(np.intp), mode="clip"))

    def envelopes(self, pitch: Floats) -> Floats:
        """Much as `measure_envelopes` finds them, but for a constant, [T, GRID]."""
        return to_envelopes(self.power, self.step, pitch)

    def filtered_envelopes(self, gains: Floats, hertz: Floats, pitch: Floats) -> Floats:
        """About those of `filtered`, with no way through the samples."""
        power = np.square(self._at_bins(gains, hertz, self.power.shape[1]))
        power *= self.power
        return to_envelopes(power, self.step, pitch)

    def filtered(self, gains: Floats, hertz: Floats) -> Floats:
        """The samples, with zero phase and those linear gains, [T, hertz]."""
        spectra = self._spectra * self._at_bins(gains, hertz, self._spectra.shape[1])
        return istft(spectra, self._hop, self._length)

    def _at_bins(self, gains: Floats, hertz: Floats, bins: int) -> Floats:
        return gains @ interpolation(hertz, self.step * np.arange(bins))
