import click

from ivc_tools.cli._command import command


@command(example="estimate-speakers plda.mdl data/spk2utt ark:ivectors.ark ark:latents.ark")
@click.argument("plda")
@click.argument("spk2utt")
@click.argument("ivectors")
@click.argument("latents")
def main(plda: str, spk2utt: str, ivectors: str, latents: str) -> None:
    """Estimate each speaker's latent vector (step 2b, equation 2).

    ŷ = (N Sᵀ Λ⁻¹ S + I)⁻¹ Sᵀ Λ⁻¹ f
    """
    import numpy as np

    from ivc_tools.errors import IvcError
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.io.text import read_groups
    from ivc_tools.models.plda import Plda

    refuse_overwrite([plda, spk2utt, ivectors], [latents])
    model = load(plda, Plda)
    vectors = Vectors(ivectors)
    vectors.require_fit(model.dim, "extractor", model.extractor_id, plda)
    with write_table(latents, {"plda": model.id}) as write:
        for speaker, own in vectors.by_speaker(read_groups(spk2utt)):
            if not len(own):
                raise IvcError(f"{ivectors}: speaker '{speaker}' has only silence; give speech")
            write(speaker, model.latent(own).astype(np.float32))
