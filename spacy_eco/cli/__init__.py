"""The `spacy-eco` command. Each subcommand is a function in the file of its name.

They import spaCy and gensim only when they run, so that `--help` answers at once.
"""

import io
import sys
from collections.abc import Sequence

import typer

from ..outputs import job
from . import (
    add_language,
    dedupe,
    encode,
    evaluate,
    index,
    info,
    match,
    package,
    plot,
    siamese,
    similar,
    train,
)
from .notes import logs_as_notes, note
from .parsing import Command, with_home
from .signals import tidy_termination

app = typer.Typer(
    help="Train order-sensitive phrase vectors on your text, search them and ship them in spaCy.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

# In the order in which `--help` lists them.
_COMMANDS = (
    match.match,
    dedupe.dedupe,
    train.train,
    similar.similar,
    package.package,
    encode.encode,
    index.index,
    siamese.siamese,
    add_language.add_language,
    evaluate.evaluate,
    plot.plot,
    info.info,
)
for _command in _COMMANDS:
    app.command(cls=Command)(with_home(_command))

# What bad input raises. Anything else is a bug, and keeps its traceback.
_MISTAKES = (ValueError, OSError, ImportError, MemoryError, FloatingPointError)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line on stderr."""
    if arguments is None:
        arguments = sys.argv[1:]
    arguments = list(arguments) or ["--help"]
    command = arguments[0]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    def note_with_flags(message: str) -> None:
        note(_with_flags(message, command))

    try:
        with tidy_termination(), logs_as_notes(note_with_flags), job():
            return app(arguments, prog_name="spacy-eco", standalone_mode=False) or 0
    except _MISTAKES as error:
        if isinstance(error, OSError) and error.filename and error.strerror:
            _report(f"{error.filename}: {error.strerror}.")
        else:
            _report(_with_flags(str(error) or type(error).__name__, command))
        return 1
    except Exception as error:
        # Usage errors are click's classes or typer's own, depending on typer's version.
        if not hasattr(error, "format_message"):
            raise
        context = getattr(error, "ctx", None)
        program = context.command_path if context else "spacy-eco"
        _report(f"{error.format_message().rstrip('.')}. See `{program} --help`.")
        return 2


def _with_flags(message: str, command_name: str) -> str:
    """The libraries name their `arguments`. Add the flags that set those in this command."""
    command = typer.main.get_group(app).commands.get(command_name)
    if command is None or " --" in message:
        return message
    flags = [
        parameter.opts[0]
        for parameter in command.params
        if f"`{parameter.name}`" in message and parameter.opts[0].startswith("--")
    ]
    return f"{message} ({', '.join(flags)})" if flags else message


def _report(message: str) -> None:
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    note("Error: " + " ".join(lines))
