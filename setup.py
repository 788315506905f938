"""Builds the Cython kernels. ECO_BOUNDSCHECK=1 turns their index checks on."""

import os
import runpy
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("gensim_eco/_kernels")
CHECKED = os.environ.get("ECO_BOUNDSCHECK") == "1"
# Builds that are only tested compile several times faster at a lower level.
OPTIMIZE = os.environ.get("ECO_OPTIMIZE", "3")
# No -march: a wheel must run on any CPU, so AVX2 is chosen at run time. No contraction: a
# compiler that fuses multiply and add at will would make results depend on the build.
FLAGS = ["/O2"] if sys.platform == "win32" else [f"-O{OPTIMIZE}", "-g0", "-ffp-contract=off"]

extensions = [
    Extension(
        f"gensim_eco._kernels.{source.stem}",
        [source.as_posix()],
        include_dirs=[KERNELS.as_posix()],
        depends=[header.as_posix() for header in sorted(KERNELS.glob("*.h"))],
        extra_compile_args=FLAGS,
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]

# The build's own folder is not on the import path.
long_description = runpy.run_path("docs/scripts/long_description.py")["long_description"]

setup(
    long_description=long_description(Path()),
    long_description_content_type="text/markdown",
    # MSVC's driver sets itself up on first use, without a lock.
    options={"build_ext": {"parallel": sys.platform != "win32"}},
    ext_modules=cythonize(
        extensions,
        build_dir="build/checked" if CHECKED else "build/fast",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
