"""Print the command reference, from the commands' own help."""

from pathlib import Path

import click

from ivc_tools.cli._main import TASKS, ivc

INTRODUCTION = """\
# Commands

`make docs` writes this page from each command's `--help`.

Every command runs as `ivc NAME`. Those shown without `ivc` are also executables of their own.
Options follow Kaldi: `--name=value` or `--name value`; `--flag`, `--flag=true` or `--flag=false`;
and `--config=FILE` to read them from a file. Tables are Kaldi [specifiers](kaldi.md).
"""
BIN = Path(__file__).resolve().parents[1] / "bin"


def main() -> None:
    root = click.Context(ivc)
    commands = {name: ivc.get_command(root, name) for name in ivc.list_commands(root)}
    titles = {name: name if (BIN / name).exists() else f"ivc {name}" for name in commands}
    print(INTRODUCTION, "| Task | Command | Does |", "|---|---|---|", sep="\n")
    for task, names in TASKS.items():
        for n, name in enumerate(names.split()):
            link = f"[`{titles[name]}`](#{titles[name].replace(' ', '-')})"
            print(f"| {'' if n else task} | {link} | {commands[name].get_short_help_str(200)} |")
    for name, command in commands.items():
        context = click.Context(
            command, info_name=titles[name], terminal_width=96, **command.context_settings
        )
        print(f"\n## {titles[name]}\n\n```\n{command.get_help(context)}\n```")


if __name__ == "__main__":
    main()
