"""The `spacy-eco` command. Each subcommand is a function in the file of its name.

They import spaCy and gensim only when they run, so that `--help` answers at once.
"""

import functools
import io
import sys
from collections.abc import Callable, Sequence
from os.path import expanduser
from pathlib import Path
from typing import Any

import typer

from ..outputs import job
from . import dedupe, encode, evaluate, index, info, match, package, plot, siamese, similar, train
from .terminal import logs_as_notes, note, tidy_termination

app = typer.Typer(
    help="Train order-sensitive phrase vectors on your text, search them and ship them in spaCy.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _with_home(command: Callable[..., None]) -> Callable[..., None]:
    """Expand ~ in paths. Windows' shells never do, and no shell does in --output=~/file."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        paths = {name: value for name, value in given.items() if isinstance(value, Path)}
        command(**given | {name: Path(expanduser(path)) for name, path in paths.items()})  # noqa: PTH111

    return run


_COMMANDS = match, dedupe, train, similar, package, encode, index, siamese, evaluate, plot, info
for _module in _COMMANDS:
    app.command()(_with_home(getattr(_module, _module.__name__.rpartition(".")[2])))

# What bad input raises. Anything else is a bug, and keeps its traceback.
_MISTAKES = (ValueError, OSError, ImportError, MemoryError, FloatingPointError)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line on stderr."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with (
            tidy_termination(),
            logs_as_notes(lambda message: note(_with_flags(message, arguments[0]))),
            job(),
        ):
            return app(arguments, prog_name="spacy-eco", standalone_mode=False) or 0
    except _MISTAKES as error:
        if isinstance(error, OSError) and error.filename and error.strerror:
            _report(f"{error.filename}: {error.strerror}.")
        else:
            _report(_with_flags(str(error) or type(error).__name__, arguments[0]))
        return 1
    except Exception as error:
        # Usage errors are click's classes or typer's own, depending on typer's version.
        if not hasattr(error, "format_message"):
            raise
        command = getattr(getattr(error, "ctx", None), "command_path", "spacy-eco")
        _report(f"{error.format_message().rstrip('.')}. See `{command} --help`.")
        return 2


def _with_flags(message: str, command: str) -> str:
    """The libraries name their `arguments`. Add the flags that set those in this command."""
    known = getattr(typer.main.get_group(app).commands.get(command), "params", ())
    flags = [p.opts[0] for p in known if f"`{p.name}`" in message and p.opts[0].startswith("--")]
    return f"{message} ({', '.join(flags)})" if flags and " --" not in message else message


def _report(message: str) -> None:
    note("Error: " + " ".join(filter(None, map(str.strip, message.splitlines()))))
