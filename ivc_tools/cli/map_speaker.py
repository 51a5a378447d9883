import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE, TEXT


@command(example="map-speaker plda.mdl ark:latents.ark me her ark:ivectors.ark ark:mapped.ark")
@click.argument("plda", type=INPUT)
@click.argument("latents", type=INPUT)
@click.argument("source", type=TEXT)
@click.argument("target", type=TEXT)
@click.argument("ivectors", type=INPUT)
@click.argument("mapped", type=TABLE)
def main(plda: str, latents: str, source: str, target: str, ivectors: str, mapped: str) -> None:
    """Move i-vectors from one speaker to another (step 2c).

    f(φ) = φ + S (ŷ_tar − ŷ_src), where SOURCE and TARGET are keys of LATENTS.
    """
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.models.plda import Plda

    model = load(plda, Plda)
    model.require_convertible()
    speakers, vectors = Vectors(latents), Vectors(ivectors, once=True)
    speakers.require_fit(model.speaker_dim, "PLDA", model.id, plda)
    vectors.require_fit(model.dim, "extractor", model.extractor_id, plda)
    shift = model.shift(speakers[source], speakers[target])
    with write_table(mapped, vectors.table.origin) as write:
        for key, ivector in vectors:
            write(key, (ivector + shift).astype(ivector.dtype))
