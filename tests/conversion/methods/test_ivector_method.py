import numpy as np
import pytest
from planted import draw_frames, naive_posteriors, planted_extractor, planted_ubm

from ivc_tools.conversion.methods.ivector import convert_frames


@pytest.mark.parametrize("full", [False, True])
def test_equation_3_aligns_on_the_utterances_own_gmm(full):
    rng = np.random.default_rng(0)
    extractor = planted_extractor(rng, planted_ubm(rng, full=full, spread=1.5))
    ivector, mapped = rng.normal(size=(2, 3))
    source, target = extractor.loadings @ ivector, extractor.loadings @ mapped
    frames = draw_frames(rng, extractor.ubm, 200, source)
    exact = frames + naive_posteriors(extractor.ubm, frames, source) @ (target - source)
    np.testing.assert_allclose(convert_frames(extractor, frames, ivector, mapped), exact, atol=1e-4)
