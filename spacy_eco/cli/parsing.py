"""What the parser does for every command, beyond typer's own work."""

import functools
from collections import Counter
from collections.abc import Callable
from os.path import expanduser
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from .startup import import_libraries


class Command(TyperCommand):
    """Starts quickly, and refuses a repeated option, of which typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # `ctx` is click's class or typer's own, by typer's version. Its parser lists each option
        # as often as it was given.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple:
                flags = " or ".join(option.opts + option.secondary_opts)
                ctx.fail(f"{flags} is given {count} times, and only one can count. Give it once")
        return rest

    def invoke(self, ctx: Any) -> Any:
        """Run the command. Help and usage errors come before this, so they wait for no import."""
        import_libraries()
        return super().invoke(ctx)


def with_home(command: Callable[..., None]) -> Callable[..., None]:
    """Expand ~ in paths. Windows' shells never do, and no shell does in --output=~/file."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, value in given.items():
            given[name] = _expanded(value)
        command(**given)

    return run


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    if isinstance(value, Path):
        return Path(expanduser(value))  # noqa: PTH111
    return value
