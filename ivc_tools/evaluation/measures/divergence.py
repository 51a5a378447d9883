"""The paper's distance between the GMMs that two i-vectors stand for (section 4).

    D = Σ_c π_c (μ_c¹ − μ_c²)ᵀ Σ_c⁻¹ (μ_c¹ − μ_c²),    μ_c = m_c + T_c φ

We report D / C, as the paper does. D has no ½, so it is twice the usual bound on the KL divergence.
"""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.models.extractor import Extractor


def divergence_basis(extractor: Extractor) -> Floats:
    """B, [R, R], for which D / C = ‖(φ¹ − φ²) B‖²."""
    ubm, loadings = extractor.ubm, extractor.loadings.astype(np.float64)
    weighted = ubm.solve(loadings) * (ubm.weights / ubm.num_gauss)[:, None, None]
    values, vectors = np.linalg.eigh(np.tensordot(loadings, weighted, ([0, 1], [0, 1])))
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))
