"""The `cem-ord` command. Each command imports its work only when it runs."""

import atexit
import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from ..errors import InputError
from .check import check
from .meta import meta
from .output import tell
from .properties import properties
from .run import run
from .score import score
from .space import space
from .tasks import tasks

app = typer.Typer(
    help="Evaluate ordinal classifiers with the Closeness Evaluation Measure (CEM).",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (score, check, run, tasks, meta, properties):
    app.command()(command)
app.add_typer(space, name="space")


def _print_version(wanted: bool) -> None:
    if wanted:
        from cem_ord import __version__

        print(f"cem-ord {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    # Python's last search for garbage, as it exits, takes an eighth of a small job's time.
    atexit.register(gc.freeze)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: tell("warning", message)
        try:
            app(arguments, prog_name="cem-ord")
        except InputError as error:
            tell("error", error)
            sys.exit(1)
        except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
