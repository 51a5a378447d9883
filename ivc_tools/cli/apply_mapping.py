from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import DESTINATION, INPUT, WAVS
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(example="apply-mapping me-to-her.mapping scp:data/train/wav.scp as-her/")
@_options.controls()
@_options.model
@_options.num_threads
@click.argument("mapping", type=INPUT)
@click.argument("wavs", type=WAVS)
@click.argument("out_dir", type=DESTINATION)
def main(
    mapping: str,
    wavs: Utterances,
    out_dir: Destination,
    controls: Controls,
    model_folder: ModelFolder,
    threads: int,
) -> None:
    """Convert a table of recordings with a saved mapping.

    Each goes to OUT_DIR/KEY.wav.
    """
    from ivc_tools.conversion.converter import Converter
    from ivc_tools.io.models.voices import load_mapping
    from ivc_tools.pipelines.conversion import convert_table

    converter = Converter(load_mapping(mapping), controls, model_folder.load, mapping)
    convert_table(converter, wavs, out_dir, threads)
