import re
import shutil
from pathlib import Path

from matplotlib import pyplot

ROOT = Path(__file__).resolve().parents[2]


def test_snippets_draw_the_pictures_that_the_page_shows(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "plots.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    pyplot.close("all")
    drawn = {path.name for path in tmp_path.glob("*.png")}
    assert drawn == set(re.findall(r"\(images/(.*?)\)", page))
    assert all((ROOT / "docs" / "images" / name).is_file() for name in drawn)
