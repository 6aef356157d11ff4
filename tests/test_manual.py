"""Every Python block of the manual, every docstring example and the two main examples run."""

import doctest
import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fivesums

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXTRAS = ("dask", "distributed", "duckdb", "paho", "prometheus_client", "pyspark")


def run_python(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    missing = re.search(r"No module named '(\w+)", done.stderr)
    if missing and missing[1] in EXTRAS and not os.environ.get("FIVESUMS_NO_SKIPS"):
        pytest.skip(f"{missing[1]} is not installed")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_pages(page, tmp_path):
    """A line `print(...)  # text` must print that text."""
    source = "\n".join(BLOCK.findall(page.read_text()))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "page.py").write_text(source)
    printed = run_python("page.py", folder=tmp_path).splitlines()
    for expected in re.findall(r"^print\(.*\)  # (.*)$", source, re.MULTILINE):
        assert expected in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("layer", ["accumulators", "inference", "persistence", "streams"])
def test_docstrings(layer):
    package = importlib.import_module(f"fivesums.{layer}")
    names = [module.name for module in pkgutil.iter_modules(package.__path__, f"fivesums.{layer}.")]
    public = {name: getattr(fivesums, name) for name in fivesums.__all__}
    results = [doctest.testmod(importlib.import_module(name), extraglobs=public) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_api_page_names_everything_public():
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in fivesums.__all__ if f"`{name}" not in page] == []


def test_peak_flow_example(tmp_path):
    printed = run_python(ROOT / "examples/peak_flow.py", folder=tmp_path)
    assert re.search(r"wright − mini\n.*\n  bias +-2.11765\n", printed)
    assert re.search(r"slope +0.917348", printed)


def test_drifting_sensor_example(tmp_path):
    printed = run_python(ROOT / "examples/drifting_sensor.py", folder=tmp_path)
    assert re.fullmatch(r"07:\d\d pump-7 drifts.*\n", printed)


def test_importing_loads_no_heavy_library(tmp_path):
    code = "import sys, fivesums; fivesums.FiveSums.of([1, 2], [3, 5]).fit().slope\n"
    code += "print(*sys.modules)"
    loaded = set(run_python("-c", code, folder=tmp_path).split())
    assert not loaded & {"numpy", "scipy", "pyarrow", "matplotlib", "rich"}
