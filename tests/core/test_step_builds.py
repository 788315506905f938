"""The builds of the training step that this CPU would never choose, against NumPy."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from reference_kernel import step

pytestmark = pytest.mark.skipif(os.name == "nt", reason="one_step.c needs binary pipes")

HERE = Path(__file__).parent
# The compiler with its flags, and what runs the program. `.ci/run` installs those for Arm.
BUILDS = {
    "plain C": (["cc", "-DECO_PLAIN_C"], []),
    "NEON": (["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
}


@pytest.fixture(scope="module", params=BUILDS)
def program(request, tmp_path_factory):
    compiler, runner = BUILDS[request.param]
    if missing := [tool for tool in (compiler[0], *runner) if not shutil.which(tool)]:
        pytest.skip(f"{missing[0]} is not installed")
    path = tmp_path_factory.mktemp("step") / "one_step"
    flags = ["-O3", "-ffp-contract=off", "-I", HERE.parents[1] / "gensim_eco" / "_kernels"]
    subprocess.run([*compiler, *flags, HERE / "one_step.c", "-o", path, "-lm"], check=True)
    return [*runner, path]


@pytest.mark.parametrize("way", range(3), ids=["apart", "in turn", "together"])
@pytest.mark.parametrize(
    ("count", "chunks", "scale"),
    [(1, 1, 1), (2, 2, 1), (3, 3, 1), (4, 4, 1), (7, 5, 1), (10, 10, 1), (5, 2, 9)],
)
def test_a_step_agrees_with_numpy(program, way, count, chunks, scale):
    one_table, size = way > 0, 5 if way == 2 else 1
    random, width = np.random.default_rng(count), 8 * chunks
    signs, locks = [1, -1, -1, 0, -1, -1, 0, 0], random.choice([0, 0.5, 1], count)
    inputs = scale * random.normal(size=(count, width)) / width**0.25
    outputs = scale * random.normal(size=(6, 1 if one_table else count, width)) / width**0.25
    data = np.concatenate([[0.05], signs, locks, inputs.ravel(), outputs.ravel()], dtype=np.float32)
    command = [*program, *map(str, (count, chunks, way))]
    done = subprocess.run(command, input=data.tobytes(), capture_output=True, check=True)
    found = np.frombuffer(done.stdout, np.float32)

    rows, loss = [(row, sign) for row, sign in enumerate(signs) if sign], 0
    for first in range(0, count, size):
        words = range(count)[first : first + size]
        loss += step(inputs, outputs[:, 0 if one_table else first], words, rows, 0.05, locks)
    expected = np.concatenate([inputs.ravel(), outputs.ravel()])
    np.testing.assert_allclose(found[-len(expected) :], expected, atol=1e-5 * scale)
    if scale == 1:  # larger scores are clamped, which shows only in the loss
        assert found[0] == pytest.approx(loss, rel=1e-5)
