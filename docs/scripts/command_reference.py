"""A MkDocs hook that writes the reference of the commands from their help."""

import html
import inspect
import re

import typer

from spacy_eco.cli import app

MARK = "<!-- The help of each command goes here. -->"


def on_page_markdown(markdown, **_):
    """Put a section for each command in the place of the mark."""
    if MARK not in markdown:
        return markdown
    commands = typer.main.get_group(app).commands
    sections = [section(name, command) for name, command in commands.items()]
    return markdown.replace(MARK, "\n\n".join(sections))


def section(name: str, command) -> str:
    """A command's usage, description, example and table of arguments."""
    context = typer.Context(command, info_name=f"spacy-eco {name}")
    # typer may write an argument as {left}, where the descriptions say LEFT.
    pieces = [piece.strip("{}").upper() for piece in command.collect_usage_pieces(context)]
    usage = " ".join([context.command_path, *pieces])
    blocks = [f"## {name}", f"```text\n{usage}\n```"]

    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        paragraph = " ".join(paragraph.split())
        if paragraph.startswith("Example: "):
            blocks.append(f"For example:\n\n```sh\n{paragraph.removeprefix('Example: ')}\n```")
        else:
            blocks.append(as_markdown(paragraph))

    rows = ["| argument or option | meaning |", "|---|---|"]
    for parameter in command.params:
        record = parameter.get_help_record(context)
        if record is not None:
            rows.append(f"| {names_of(parameter)} | {as_markdown(record[1])} |")
    blocks.append("\n".join(rows))
    return "\n\n".join(blocks)


def names_of(parameter) -> str:
    """An option's flags, or an argument's name as the descriptions write it."""
    if parameter.param_type_name == "argument":
        return f"`{parameter.name.upper()}`"
    return ", ".join(f"`{flag}`" for flag in parameter.opts + parameter.secondary_opts)


def as_markdown(text: str) -> str:
    """Help text with its flags as code, and its other signs taken literally."""
    pieces = re.split(r"(`[^`]*`|--[a-z][a-z-]*)", text)
    for place, piece in enumerate(pieces):
        if piece.startswith("--"):
            pieces[place] = f"`{piece}`"
        elif not piece.startswith("`"):
            pieces[place] = re.sub(r"([][|*_])", r"\\\1", html.escape(piece, quote=False))
    return "".join(pieces)
