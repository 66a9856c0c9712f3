import doctest
import importlib
import pkgutil
import runpy
import subprocess
import sys
from importlib.resources import files

import pytest

import cem_ord


def test_the_examples_in_the_docstrings_and_the_metric_card_are_true():
    results = [
        doctest.testmod(importlib.import_module(module.name))
        for module in pkgutil.iter_modules(cem_ord.__path__, "cem_ord.")
    ]
    card = files("cem_ord").joinpath("README.md").read_text().replace("```", "")
    example = doctest.DocTestParser().get_doctest(card, {}, "README.md", None, 0)
    results.append(doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example))
    assert results[-1].attempted
    assert sum(result.failed for result in results) == 0


def test_importing_and_scoring_load_no_library_but_numpy():
    script = """
import sys, numpy
before = set(sys.modules)
import cem_ord
cem_ord.scores([1, 2], [1, 2], metrics="all")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - {"numpy"} == {"cem_ord"}


@pytest.mark.parametrize("name", ["grid_search", "trainer"])
def test_an_example_runs_and_beats_chance(name, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = runpy.run_path(str(repository / "examples" / f"{name}.py"), run_name="__main__")
    assert found["confusion"].score() > found["confusion"].chance() + 0.1
