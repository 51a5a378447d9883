"""The paper's model as a prior on two speakers' envelopes."""

from dataclasses import dataclass

from ivc_tools.arrays import Floats
from ivc_tools.dsp.envelope import log_envelope
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class Prior:
    model: Model
    source_latent: Floats  # ŷ_src, [Q]
    target_latent: Floats  # ŷ_tar, [Q]

    @property
    def weights(self) -> Floats:
        """π, [C]."""
        return self.model.extractor.ubm.weights

    def means(self, latent: Floats) -> Floats:
        """A speaker's MFCC means, m_c + T_c (b + S y), [C, F]."""
        extractor, plda = self.model.extractor, self.model.plda
        return extractor.ubm.means + extractor.offsets(plda.mean + plda.loadings @ latent)

    def log_spectra(self, latent: Floats, hertz: Floats) -> Floats:
        """Those means as log power spectra, [C, len(hertz)]. Row c is one sound in every voice."""
        return log_envelope(self.means(latent), self.model.front_end, hertz)
