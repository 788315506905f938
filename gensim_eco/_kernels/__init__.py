"""Cython loops over arrays. They import nothing of ours, so their stubs say `object` for it."""

from importlib.util import find_spec
from pathlib import Path

# Python looks in the working folder first, so a clone hides the package that was installed from it.
if find_spec(f"{__name__}.train") is None:
    raise ImportError(
        f"gensim_eco was found in {Path(__file__).parents[2]}, a source folder in which it is not "
        "compiled. Run Python from another folder, or install with `pip install -e .` there."
    )
