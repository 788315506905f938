"""Writing a finished model into the folder that it is shipped in."""

from pathlib import Path

from gensim_eco import EcoKeyedVectors
from gensim_eco.export_format import Export
from gensim_eco.notices import remove_notice


def ship(model: Export, licence_text: str, folder: Path) -> None:
    """Export the model with its licence file, and print the folder's size."""
    EcoKeyedVectors.from_contents(model).export(folder)
    remove_notice(folder)  # it is for copies, and this is the original
    (folder / "LICENSE.txt").write_text(licence_text, "utf-8")
    size = sum(file.stat().st_size for file in folder.iterdir())
    print(f"{size:,} bytes in {folder}")
