"""The entry points: `ivc NAME`, and each command under its own name."""

import importlib
import sys
from pathlib import Path

import click

from ivc_tools import __version__
from ivc_tools.cli._command import run

TASKS = {
    "Convert": "convert stream enroll evaluate report info",
    "Hide speakers": "anonymize invent-voice",
    "Convert in bulk": "learn-mapping apply-mapping convert-data-dir",
    "Train and convert by the recipe": "recipe",
    "Prepare data": "make-data-dir validate-data-dir split-data-dir extract-mfcc detect-speech "
    "copy-table",
    "Train a model": "train-ubm train-tmatrix extract-ivectors train-plda",
    "Train in parallel jobs": "acc-ubm acc-tmatrix sum-stats update-ubm update-tmatrix",
    "Convert by the paper's steps": "estimate-speakers map-speaker convert-frames estimate-pitch "
    "estimate-warp mfcc-ar-synth",
    "Measure": "measure-distortion measure-ltas measure-divergence score-trials measure-eer "
    "run-experiments",
    "Exchange models with Kaldi": "import-kaldi export-kaldi",
    "Write a recipe": "read-settings run-step deliver-model deliver-audio",
}
"""Every command, the everyday ones first."""


class Commands(click.Group):
    """The modules of `ivc_tools.cli`, each imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(TASKS.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for task, names in TASKS.items():
            with formatter.section(task):
                for name in names.split():
                    summary = load(name).get_short_help_str(limit=200)
                    formatter.write(f"  {name:{width}}  {summary}\n")


def load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"ivc_tools.cli.{name.replace('-', '_')}").main
    return command


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  ivc convert --target her/ mine.wav as-her.wav",
)
@click.version_option(__version__, message="ivc-tools %(version)s")
def ivc() -> None:
    """Make one speaker's recordings sound like another's."""


def main() -> None:
    """Run the command that this executable is named after."""
    name = Path(sys.argv[0]).stem
    run(ivc if name == "ivc" else load(name), name)
