"""The README as a package index must show it, where a relative link leads nowhere.

setup.py runs this file, so it may use the standard library alone.
"""

import re
from pathlib import Path

# Code is matched too, so that its brackets are never taken for a link.
CODE_OR_LINK = re.compile(
    r"```.*?```|`[^`]*`|(?P<image>!?)\[(?P<text>[^\]]+)\]\((?P<path>[^):]+)\)",
    re.DOTALL,
)
# Python 3.10 has no reader of TOML.
REPOSITORY = re.compile(r'^Repository *= *"(.+?)(?:\.git)?/?"', re.MULTILINE | re.IGNORECASE)


def long_description(root: Path) -> str:
    """The README, whose links lead to the `Repository` of `[project.urls]` if there is one."""
    readme = (root / "README.md").read_text("utf-8")
    repository = REPOSITORY.search((root / "pyproject.toml").read_text("utf-8"))

    def relink(found: re.Match) -> str:
        if found["path"] is None:
            return found[0]
        if repository is None:
            return without_link(found)
        return with_absolute_link(found, repository[1])

    return CODE_OR_LINK.sub(relink, readme)


def without_link(link: re.Match) -> str:
    """A link's text alone, or where to find an image."""
    if link["image"]:
        return f"*{link['text']}: see `{link['path']}` in the source distribution.*"
    return link["text"]


def with_absolute_link(link: re.Match, repository: str) -> str:
    """A link in the form that GitHub and GitLab both follow."""
    view = "raw" if link["image"] else "blob"
    path = f"README.md{link['path']}" if link["path"].startswith("#") else link["path"]
    return f"{link['image']}[{link['text']}]({repository}/{view}/HEAD/{path})"
