"""All that the offline stage makes, and that conversion needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.ivectors import IvectorSolver
from ivc_tools.models.plda import Plda


@dataclass(frozen=True, eq=False)
class Model:
    extractor: Extractor
    plda: Plda

    def __post_init__(self) -> None:
        ids = {"the PLDA": self.plda.extractor_id, "the folder": self.extractor.id}
        require_same_model("extractor", ids)
        if self.plda.dim != self.extractor.dim:
            raise IvcError(
                f"the PLDA takes i-vectors of {self.plda.dim} dimensions, but the extractor makes "
                f"{self.extractor.dim}; train the PLDA on this extractor's i-vectors"
            )
        self.plda.require_convertible()
        self.front_end.require_invertible()

    @property
    def id(self) -> str:
        return self.plda.id

    @property
    def front_end(self) -> FrontEnd:
        return self.extractor.ubm.declared_front_end()

    @cached_property
    def solver(self) -> IvectorSolver:
        return IvectorSolver(self.extractor)

    def ivectors(self, utterances: Iterable[Floats]) -> Floats:
        """[N, R], from each utterance's frames of speech."""
        batches = self.extractor.baum_welch((frames, None) for frames in utterances)
        found = [self.solver.ivectors(batch) for batch in batches]
        return np.concatenate([np.empty((0, self.extractor.dim), np.float32), *found])

    def latent(self, utterances: Iterable[Floats]) -> Floats:
        """ŷ, from a speaker's utterances. With none, it is the prior's mean."""
        return self.plda.latent(self.ivectors(utterances))
