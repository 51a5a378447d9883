import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE


@command(example="estimate-speakers plda.mdl data/train/spk2utt ark:ivectors.ark ark:latents.ark")
@click.argument("plda", type=INPUT)
@click.argument("spk2utt", type=INPUT)
@click.argument("ivectors", type=INPUT)
@click.argument("latents", type=TABLE)
def main(plda: str, spk2utt: str, ivectors: str, latents: str) -> None:
    """Estimate each speaker's latent vector (step 2b).

    Equation 2: ŷ = (N Sᵀ Λ⁻¹ S + I)⁻¹ Sᵀ Λ⁻¹ f
    """
    import numpy as np

    from ivc_tools.errors import IvcError
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.io.text import read_groups
    from ivc_tools.models.plda import Plda

    model = load(plda, Plda)
    vectors = Vectors(ivectors)
    vectors.require_fit(model.dim, "extractor", model.extractor_id, plda)
    with write_table(latents, {"plda": model.id}) as write:
        for speaker, own in vectors.by_speaker(read_groups(spk2utt)):
            if not len(own):
                raise IvcError(f"{ivectors}: speaker '{speaker}' has only silence; give speech")
            write(speaker, model.latent(own).astype(np.float32))
