"""Install the project as a user would, into a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

WORKED = 0.7700885607
USE_THE_METRIC = """
import importlib.util, cem_ord
assert importlib.util.find_spec("torch") is None
metric = cem_ord.load()
print(metric.compute(references=[1, 1, 1, 2, 3, 3], predictions=[1, 2, 1, 2, 1, 3])["cem_ord"])
"""


def run(*command, check=True, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, done.stderr[-3000:]
    return done


def wheel(repository, folder):
    """Built from a copy, so that no stale build folder can supply a forgotten file."""
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(repository, folder / "source", ignore=ignored)
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, folder / "source")
    return next(folder.glob("*.whl")).as_uri()


def git_url(repository, folder):
    # Beside a package's name, the pip that comes with Python 3.11 wants a host in the URL.
    return f"git+{repository.as_uri()}".replace("file://", "file://localhost", 1)


def install(requirement, repository, folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python = folder / "env" / "bin" / "python"
    constraints = ["--constraint", repository / "constraints.txt"]
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        *constraints,
        requirement,
    )
    return python, python.with_name("cem-ord")


@pytest.mark.parametrize("source", [wheel, pytest.param(git_url, marks=pytest.mark.slow)])
def test_the_core_scores_and_loads_the_metric_without_torch(source, repository, tmp_path, write):
    python, cem_ord = install(source(repository, tmp_path), repository, tmp_path)
    offline = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    place = {"cwd": tmp_path, "env": offline}
    assert float(run(python, "-c", USE_THE_METRIC, **place).stdout) == pytest.approx(WORKED)

    files = write("gold.txt", "1\n1\n1\n2\n3\n3\n"), write("run.txt", "1\n2\n1\n2\n1\n3\n")
    run(cem_ord, "score", *files, "--output", "out", **place)
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["systems"][0]["scores"]["cem_ord"] == pytest.approx(WORKED)

    baselines = run(cem_ord, "run", check=False, **place)
    assert (baselines.returncode, "majority" in baselines.stdout) == (1, True)
    assert "[models]" in baselines.stderr
    assert "Traceback" not in baselines.stderr


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_models_extra_runs_the_four_baselines(source, repository, tmp_path):
    _, cem_ord = install(f"cem-ord[models] @ {source(repository, tmp_path)}", repository, tmp_path)
    report = json.loads(run(cem_ord, "run", "--format", "json", cwd=tmp_path).stdout)
    names = {system["name"] for system in report["systems"] if system["kind"] == "run"}
    assert names == {"majority", "random", "tfidf", "embeddings"}
