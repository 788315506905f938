"""A Griffe extension that shows a default such as `MAX_PHRASES` as its value.

The reference does not list such constants, so their names would tell a reader nothing.
"""

from collections.abc import Iterator

import griffe


class ConstantDefaults(griffe.Extension):
    """Replaces each default that names a literal constant."""

    def on_package(self, *, pkg: griffe.Module, **_) -> None:
        for function in _functions(pkg):
            for parameter in function.parameters:
                parameter.default = _literal(parameter.default, pkg) or parameter.default


def _functions(parent: griffe.Object) -> Iterator[griffe.Function]:
    for member in parent.members.values():
        if member.is_alias:
            continue
        if member.is_function:
            yield member
        else:
            yield from _functions(member)


def _literal(default: str | griffe.Expr | None, package: griffe.Module) -> str | None:
    """The source of the literal that a name stands for, or None if it is anything else."""
    if not isinstance(default, griffe.ExprName | griffe.ExprAttribute):
        return None
    try:
        value = package.modules_collection[default.canonical_path].value
    except (KeyError, AttributeError, griffe.AliasResolutionError):
        return None
    # Griffe keeps a literal as its text, and anything else as an expression.
    return value if isinstance(value, str) else None
