"""Simplified PLDA (equation 1):  φ_ij = b + S y_i + ε_ij,  y ~ N(0, I),  ε ~ N(0, Λ)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import UNKNOWN, fingerprint, require_shapes


@dataclass(frozen=True, eq=False)
class Plda:
    mean: Floats  # b, [R]
    loadings: Floats  # S, [R, Q]
    residual: Floats  # Λ, [R, R]
    extractor_id: str = UNKNOWN
    imported: bool = False  # from Kaldi, whose i-vectors are usually length-normalised

    def __post_init__(self) -> None:
        dim = self.mean.size
        require_shapes(
            "PLDA",
            means=(self.mean, (dim,)),
            loadings=(self.loadings, (dim, *self.loadings.shape[-1:])),
            residual_covariances=(self.residual, (dim, dim)),
        )
        try:
            self.residual_root  # noqa: B018
        except np.linalg.LinAlgError:
            raise IvcError("the PLDA's residual covariance is not positive definite") from None

    @property
    def dim(self) -> int:
        return len(self.mean)

    @property
    def speaker_dim(self) -> int:
        return int(self.loadings.shape[1])

    @cached_property
    def id(self) -> str:
        return fingerprint(self.mean, self.loadings, self.residual)

    def require_convertible(self) -> None:
        if self.imported:
            raise IvcError(
                "this PLDA was imported from Kaldi, where i-vectors are length-normalised, so it "
                "serves scoring only; for conversion, run train-plda on plain i-vectors"
            )

    @cached_property
    def residual_root(self) -> Floats:
        return np.linalg.cholesky(self.residual)

    @cached_property
    def precision(self) -> Floats:
        """Λ⁻¹"""
        return np.linalg.inv(self.residual)

    @cached_property
    def projection(self) -> Floats:
        """Λ⁻¹ S, [R, Q]."""
        return self.precision @ self.loadings

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Sᵀ Λ⁻¹ S = V diag(ψ) Vᵀ, as (ψ, V). In that basis, equation 2 inverts a diagonal."""
        psi, basis = np.linalg.eigh(self.loadings.T @ self.projection)
        return np.maximum(psi, 0), basis

    @cached_property
    def readout(self) -> Floats:
        """Λ⁻¹ S V, [R, Q]."""
        return self.projection @ self.spectrum[1]

    def latents(self, sums: Floats, counts: Ints) -> Floats:
        """Equation 2, ŷ = (N Sᵀ Λ⁻¹ S + I)⁻¹ Sᵀ Λ⁻¹ f, for speakers with N i-vectors each.

        `sums`, [..., R], are the sums of their i-vectors, and `counts`, [...], are their N.
        """
        psi, basis = self.spectrum
        centred = sums - counts[..., None] * self.mean
        return centred @ self.readout / (counts[..., None] * psi + 1) @ basis.T

    def latent(self, ivectors: Floats) -> Floats:
        """Equation 2 for one speaker's i-vectors, [N, R]."""
        return self.latents(ivectors.sum(axis=0, dtype=np.float64), np.array(len(ivectors)))

    def shift(self, source: Floats, target: Floats) -> Floats:
        """Step 2c: what to add to the source's i-vectors, S (ŷ_tar − ŷ_src)."""
        return (target - source) @ self.loadings.T
