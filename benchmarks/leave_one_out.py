"""Time the paper's 7,500 leave-one-out conversions at its sizes, on synthetic i-vectors."""

import time
from itertools import combinations

import numpy as np
from threadpoolctl import threadpool_limits

from ivc_tools.evaluation.experiments.leave_one_out import LeaveOneOut, make_folds
from ivc_tools.evaluation.measures.divergence import divergence_basis
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm

C, F, R, Q, SPEAKERS, SENTENCES = 512, 30, 800, 200, 25, 25

rng = np.random.default_rng(0)
ubm = Ubm(np.full(C, 1 / C), rng.normal(size=(C, F)), np.ones((C, F)))
extractor = Extractor(ubm, rng.normal(size=(C, F, R)))
plda = Plda(np.zeros(R), rng.normal(size=(R, Q)), np.eye(R))
ivectors = rng.normal(size=(SPEAKERS, SENTENCES, R))
pairs = list(combinations(range(SPEAKERS), 2))

with threadpool_limits(1):
    start = time.process_time()
    protocol = LeaveOneOut(ivectors, pairs, divergence_basis(extractor))
    ready = time.process_time()
    protocol.errors(plda, make_folds(SENTENCES, SENTENCES - 1, parallel=True))
    done = time.process_time()
print(
    f"{len(pairs) * SENTENCES} conversions: {done - ready:.2f} s, after {ready - start:.2f} s once"
)
