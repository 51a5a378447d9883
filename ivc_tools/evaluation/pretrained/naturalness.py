"""Distill-MOS (Stahl and Gamper, 2025): from speech to a predicted mean opinion score."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import version

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.evaluation.imports import import_with_stand_in
from ivc_tools.evaluation.pretrained.loading import Pretrained, torch_model


def mos_predictor() -> Pretrained:
    return torch_model("Distill-MOS", version("distillmos"), _load)


def _load() -> Callable[[Floats], float]:
    import torch

    package = import_with_stand_in("distillmos")
    with redirect_stdout(io.StringIO()):  # it says where its weights lie
        network = package.ConvTransformerSQAModel().eval()
    window, hop = package.sqa.SEQ_LEN, package.sqa.MAX_HOP_LEN

    def predict(samples: Floats) -> float:
        """The windows that it would take in one batch, and gigabytes, go in one at a time."""
        spare = max(len(samples) - window, 0)
        starts = np.linspace(0, spare, -(-spare // hop) + 1).astype(int)
        windows = (torch.from_numpy(samples[None, start : start + window]) for start in starts)
        return float(np.mean([network(each).item() for each in windows]))

    return predict
