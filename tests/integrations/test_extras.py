import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def run(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize(
    ("extra", "library"),
    [("dask", "dask"), ("spark", "pyspark"), ("prometheus", "prometheus_client")],
)
def test_a_missing_library_names_its_extra(extra, library):
    script = f"import sys; sys.modules[{library!r}] = None; import fivesums.integrations.{extra}"
    assert f"pip install 'fivesums[{extra}]'" in run("-c", script).stderr


@pytest.mark.parametrize(
    "source",
    [
        "pytest.importorskip('absent_library')",
        "@pytest.mark.skipif(True, reason='absent')\ndef test_one(): pass",
    ],
)
def test_a_skip_fails_when_skips_are_forbidden(tmp_path, source):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_skips.py").write_text(f"import pytest\n{source}\n")
    (tmp_path / "test_passes.py").write_text("def test_one(): pass\n")
    for setting in "0", "1":
        done = run("-m", "pytest", cwd=tmp_path, env=os.environ | {"FIVESUMS_NO_SKIPS": setting})
        assert (done.returncode != 0) == ("forbids this skip" in done.stdout) == (setting == "1")
