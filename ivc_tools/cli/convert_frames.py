import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE


@command(
    example="convert-frames extractor.mdl scp:feats.scp ark:ivectors.ark ark:mapped.ark ark:new.ark"
)
@_options.num_threads
@click.argument("extractor", type=INPUT)
@click.argument("feats", type=INPUT)
@click.argument("ivectors", type=INPUT)
@click.argument("mapped", type=INPUT)
@click.argument("feats_out", type=TABLE)
def main(
    extractor: str, feats: str, ivectors: str, mapped: str, feats_out: str, threads: int
) -> None:
    """Convert every frame (steps 3b to 3d, equation 3).

    ŷ_t = x_t + Σ_c P(c | x_t) (μ_c^tar − μ_c^src), aligned on the utterance's own GMM.
    """
    from ivc_tools.conversion.methods.ivector import convert_frames
    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Features, Vectors
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.parallel import parallel_map

    model = load(extractor, Extractor)
    if model.ubm.imported:
        with blaming(extractor):
            model.ubm.declared_front_end().require_invertible()
    features, sources, targets = Features(feats), Vectors(ivectors), Vectors(mapped)
    features.require_fit(model.ubm, extractor)
    for vectors in (sources, targets):
        vectors.require_fit(model.dim, "extractor", model.id, extractor)
    front_end = features.front_end or model.ubm.front_end
    jobs = ((key, frames, sources[key], targets[key]) for key, frames in features)
    results = parallel_map(lambda job: (job[0], convert_frames(model, *job[1:])), jobs, threads)
    with write_table(feats_out, {"front_end": str(front_end)} if front_end else {}) as write:
        for key, frames in results:
            write(key, frames)
