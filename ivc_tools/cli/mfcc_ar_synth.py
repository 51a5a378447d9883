from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import DESTINATION, INPUT, WAVS
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


@command(
    example="mfcc-ar-synth --source-pitch me.pitch --target-pitch her.pitch \\\n"
    "  data/train ark:new.ark synthesised/"
)
@click.option("--source-pitch", type=INPUT, metavar="FILE", help="From estimate-pitch.")
@click.option(
    "--target-pitch", type=INPUT, metavar="FILE", help="The same. With neither, the pitch stays."
)
@click.option("--warp", type=click.FloatRange(-0.5, 0.5), default=0.0, help="From estimate-warp.")
@_options.mfcc_config
@_options.num_threads
@click.argument("wavs", type=WAVS)
@click.argument("feats", type=INPUT)
@click.argument("out_dir", type=DESTINATION)
def main(
    wavs: Utterances,
    feats: str,
    out_dir: Destination,
    source_pitch: str | None,
    target_pitch: str | None,
    warp: float,
    mfcc_config: str | None,
    threads: int,
) -> None:
    """Resynthesise audio with other MFCCs and another pitch.

    This is the vocoder of section 3.3. Each is inverse filtered by the all-pole fit to its own
    MFCCs (equation 4). PSOLA moves the residual's pitch, and the fit to FEATS filters it again,
    into OUT_DIR/KEY.wav.
    """
    from ivc_tools.conversion.prosody import PitchProfile
    from ivc_tools.dsp.front_end import FrontEnd
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Features
    from ivc_tools.pipelines.synthesis import synthesise_table

    pitches = None
    if source_pitch and target_pitch:
        pitches = load(source_pitch, PitchProfile), load(target_pitch, PitchProfile)
    elif source_pitch or target_pitch:
        raise click.UsageError("give both --source-pitch and --target-pitch, or neither")
    features = Features(feats, once=False)
    front_end = features.settle_front_end(mfcc_config) or FrontEnd()
    synthesise_table(
        wavs, features, out_dir, front_end=front_end, pitches=pitches, warp=warp, threads=threads
    )
