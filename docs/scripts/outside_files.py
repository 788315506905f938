"""A MkDocs hook that brings files from outside docs/ into the site.

The guides' links are written for a git host, where they may lead anywhere in the repository. Here
the README becomes the home page, and each other file that is linked becomes a page under files/.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
# Code is matched too, so that its brackets are never taken for a link.
CODE_OR_LINK = re.compile(
    r"```.*?```|`[^`]*`|\[(?P<text>[^\]]+)\]\((?P<path>[^):#]+)(?P<anchor>#[^)]*)?\)",
    re.DOTALL,
)


def on_files(files, config):
    """Add the README and every linked file, and point all links at the site's pages."""
    waiting = ["README.md"]
    waiting += [f"docs/{page.src_uri}" for page in files.documentation_pages()]
    done = set()
    while waiting:
        path = waiting.pop()
        if path in done:
            continue
        done.add(path)
        markdown, outside = relinked(markdown_of(path), path)
        waiting += outside

        page = files.get_file_from_path(place_in_site(path))
        if page is None:
            page = File.generated(config, place_in_site(path), content=markdown)
            page.inclusion = InclusionLevel.NOT_IN_NAV
            files.append(page)
        else:
            page.content_string = markdown
    return files


def place_in_site(path: str) -> str:
    """Where a file of the repository is among the site's sources."""
    if path == "README.md":
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"files/{path.removesuffix('.md')}.md"


def markdown_of(path: str) -> str:
    """A Markdown file as it is, and any other as a listing."""
    text = (ROOT / path).read_text("utf-8")
    if path.endswith(".md"):
        return text
    language = Path(path).suffix.removeprefix(".") or "text"
    return f"# {path}\n\n````{language}\n{text.rstrip()}\n````\n"


def relinked(markdown: str, path: str) -> tuple[str, list[str]]:
    """The page at `path` with the site's links, and the files outside docs/ that it links to."""
    outside = []

    def relink(found: re.Match) -> str:
        if found["path"] is None:
            return found[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), found["path"]))
        if not (ROOT / target).exists():
            raise PluginError(f"{path} links to {found['path']}, which does not exist.")
        if (ROOT / target).is_dir():
            return found["text"]  # The site has no page for a folder.
        if not target.startswith("docs/"):
            outside.append(target)
        here = posixpath.dirname(place_in_site(path)) or "."
        link = posixpath.relpath(place_in_site(target), here)
        return f"[{found['text']}]({link}{found['anchor'] or ''})"

    return CODE_OR_LINK.sub(relink, markdown), outside
