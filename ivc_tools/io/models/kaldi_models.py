"""Kaldi's UBMs, i-vector extractors and PLDA models, to and from ours.

UBM         Kaldi keeps Σ_c⁻¹ and Σ_c⁻¹ m_c.
Extractor   Kaldi has μ_c = M_c w with w ~ N(o e₀, I), and writes w − o e₀ as the i-vector. So
            T_c = M_c and m_c = o M_c e₀. The other way, M_c = [m_c / o, T_c] has one more column,
            which an utterance can hardly move along when o is large.
PLDA        Kaldi's A (φ − b) has covariance I within a speaker and diag(ψ) between speakers. So
            Λ = A⁻¹ A⁻ᵀ and S = A⁻¹ diag(√ψ).
"""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.models.kaldi_objects import ObjectReader, ObjectWriter
from ivc_tools.io.streams import Stream, open_seekable
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.identity import require_shapes
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm
from ivc_tools.models.ubm_training import WEIGHT_FLOOR

KaldiModel: TypeAlias = Ubm | Extractor | Plda

PRIOR_OFFSET = 1e8  # o, on export. The extra dimension strays by 1 / o, and the rest by 1 / o².


def read_kaldi_model(path: str | Path) -> KaldiModel:
    """An extractor comes with even weights, and needs `with_aligner` before use."""
    with open_seekable(path) as file, blaming(path):
        reader = ObjectReader(file)
        try:
            with np.errstate(all="raise", under="ignore"):
                match reader.word():
                    case "<DiagGMM>" | "<DiagGMMBegin>":
                        return _read_gmm(reader, full=False)
                    case "<FullGMM>" | "<FullGMMBegin>":
                        return _read_gmm(reader, full=True)
                    case "<IvectorExtractor>":
                        return _read_extractor(reader)
                    case "<Plda>":
                        return _read_plda(reader)
        except (np.linalg.LinAlgError, FloatingPointError):
            raise IvcError("holds a singular matrix or an absurd number; train it again") from None
        raise IvcError(
            "not a Kaldi model that we know; give a UBM, an i-vector extractor or a PLDA"
        )


def with_aligner(extractor: Extractor, aligner: Ubm, front_end: FrontEnd | None) -> Extractor:
    """Join final.ie to the final.ubm that gives its posteriors."""
    if aligner.means.shape != extractor.ubm.means.shape:
        raise IvcError(
            f"has {aligner.num_gauss} Gaussians of {aligner.dim} features, but the extractor has "
            f"{extractor.ubm.num_gauss} of {extractor.ubm.dim}; give the UBM that it was trained on"
        )
    ubm = replace(extractor.ubm, weights=aligner.weights, front_end=front_end)
    return Extractor(ubm, extractor.loadings, replace(aligner, front_end=front_end))


def _read_gmm(reader: ObjectReader, full: bool) -> Ubm:
    if reader.expect("<WEIGHTS>", "<GCONSTS>") == "<GCONSTS>":
        reader.vector()
        reader.expect("<WEIGHTS>")
    weights = np.maximum(reader.vector(), WEIGHT_FLOOR)
    reader.expect("<MEANS_INVCOVARS>" if full else "<MEANS_INVVARS>")
    pulls = reader.matrix()
    require_shapes("UBM", means=(pulls, (len(weights), pulls.shape[1])))
    if full:
        reader.expect("<INV_COVARS>")
        covariances = _read_covariances(reader, *pulls.shape)
        means = np.einsum("cfg,cg->cf", covariances, pulls)
        reader.expect("</FullGMM>", "<FullGMMEnd>")
    else:
        reader.expect("<INV_VARS>")
        covariances = 1 / reader.matrix()
        require_shapes("UBM", variances=(covariances, pulls.shape))
        means = covariances * pulls
        reader.expect("</DiagGMM>", "<DiagGMMEnd>")
    return Ubm(weights, means, covariances, imported=True)


def _read_covariances(reader: ObjectReader, count: int, dim: int) -> Floats:
    return np.linalg.inv([reader.symmetric(dim) for _ in range(count)])


def _read_extractor(reader: ObjectReader) -> Extractor:
    reader.expect("<w>")
    if reader.matrix().size:
        raise IvcError(
            "its weights depend on the i-vector, and ours cannot; "
            "train it with --use-weights=false, as Kaldi's recipes do"
        )
    reader.expect("<w_vec>")
    reader.vector()
    reader.expect("<M>")
    loadings: list[Floats] = []
    first_columns = []
    for _ in range(max(reader.count(), 1)):
        matrix = reader.matrix()
        require_shapes("extractor", loadings=(matrix, (loadings[0] if loadings else matrix).shape))
        loadings.append(matrix.astype(np.float32))
        first_columns.append(matrix[:, 0].copy())
    count, dim = len(loadings), len(loadings[0])
    reader.expect("<SigmaInv>")
    covariances = _read_covariances(reader, count, dim)
    reader.expect("<IvectorOffset>")
    means = reader.number() * np.array(first_columns)
    reader.expect("</IvectorExtractor>")
    ubm = Ubm(np.full(count, 1 / count), means, covariances, imported=True)
    return Extractor(ubm, np.array(loadings))


def _read_plda(reader: ObjectReader) -> Plda:
    mean, transform, psi = reader.vector(), reader.matrix(), reader.vector()
    reader.expect("</Plda>")
    require_shapes("PLDA", transforms=(transform, mean.shape * 2), variances=(psi, mean.shape))
    inverse = np.linalg.inv(transform)
    return Plda(mean, inverse * np.sqrt(np.maximum(psi, 0)), inverse @ inverse.T, imported=True)


def write_kaldi_model(file: Stream, model: KaldiModel, binary: bool) -> None:
    writer = ObjectWriter(file, binary)
    if isinstance(model, Ubm):
        _write_gmm(writer, model)
    elif isinstance(model, Extractor):
        _write_extractor(writer, model)
    else:
        _write_plda(writer, model)


def with_offset_dimension(plda: Plda) -> Plda:
    """The same PLDA, for i-vectors that start with the zero that an exported extractor adds."""
    residual = np.pad(plda.residual, (1, 0))
    residual[0, 0] = 1
    return Plda(np.pad(plda.mean, (1, 0)), np.pad(plda.loadings, ((1, 0), (0, 0))), residual)


def _write_gmm(writer: ObjectWriter, ubm: Ubm) -> None:
    """Kaldi computes the <GCONSTS> itself."""
    name = "FullGMM" if ubm.full else "DiagGMM"
    writer.word(f"<{name}>")
    writer.word("<WEIGHTS>")
    writer.array(ubm.weights.astype(np.float32))
    writer.word("<MEANS_INVCOVARS>" if ubm.full else "<MEANS_INVVARS>")
    writer.array(ubm.solve(ubm.means[:, :, None])[:, :, 0].astype(np.float32))
    precisions = ubm.precisions.astype(np.float32)
    if ubm.full:
        writer.word("<INV_COVARS>")
        for precision in precisions:
            writer.symmetric(precision)
    else:
        writer.word("<INV_VARS>")
        writer.array(precisions)
    writer.word(f"</{name}>")


def _write_extractor(writer: ObjectWriter, extractor: Extractor) -> None:
    ubm = extractor.ubm
    writer.word("<IvectorExtractor>")
    writer.word("<w>")
    writer.array(np.zeros((0, 0)))
    writer.word("<w_vec>")
    writer.array(ubm.weights.astype(np.float64))
    writer.word("<M>")
    writer.count(ubm.num_gauss)
    for mean, loadings in zip(ubm.means.astype(np.float64), extractor.loadings, strict=True):
        writer.array(np.column_stack([mean / PRIOR_OFFSET, loadings]))
    writer.word("<SigmaInv>")
    for precision in ubm.precisions.astype(np.float64):
        writer.symmetric(precision if ubm.full else np.diag(precision))
    writer.word("<IvectorOffset>")
    writer.number(PRIOR_OFFSET)
    writer.word("</IvectorExtractor>")


def _write_plda(writer: ObjectWriter, plda: Plda) -> None:
    whiten = np.linalg.inv(plda.residual_root.astype(np.float64))
    rotation, roots, _ = np.linalg.svd(whiten @ plda.loadings)
    writer.word("<Plda>")
    writer.array(plda.mean.astype(np.float64))
    writer.array(rotation.T @ whiten)
    writer.array(np.pad(roots**2, (0, plda.dim - len(roots))))
    writer.word("</Plda>")
