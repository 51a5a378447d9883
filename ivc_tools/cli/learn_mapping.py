from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import MAPPING, SPEAKER

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(example="learn-mapping me/ her.voice me-to-her.mapping")
@_options.method()
@_options.model
@click.argument("source", type=SPEAKER)
@click.argument("target", type=SPEAKER)
@click.argument("mapping", type=MAPPING)
def main(
    source: Utterances, target: Utterances, mapping: str, method: str, model_folder: ModelFolder
) -> None:
    """Learn the mapping from one speaker to another.

    It is for apply-mapping or ivc convert --mapping. SOURCE and TARGET are each a voice file, an
    audio file, a folder or a data directory.
    """
    from ivc_tools.io.models.stored import save
    from ivc_tools.pipelines.enrollment import learn_mapping

    save(mapping, learn_mapping([source], [target], method, model_folder.load()))
