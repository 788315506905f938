"""Importing the libraries that every command needs, which is most of a small job's time."""

import gc
import sys
from importlib import import_module


def import_libraries() -> None:
    """Import gensim_eco, and with it gensim and SciPy, out of the garbage collector's sight.

    Their objects last as long as the process. The collector would search them in vain, many times
    during the import and again at exit.
    """
    # A program that uses gensim_eco itself, or has set the collector, is left as it is.
    if "gensim_eco" in sys.modules or not gc.isenabled():
        return

    gc.disable()
    try:
        import_module("gensim_eco")
        gc.freeze()
    finally:
        gc.enable()
