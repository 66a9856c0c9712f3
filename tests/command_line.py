"""Run `cem-ord` inside the test's process, as a shell would see it."""

import contextlib
import io
import json
import warnings
from typing import NamedTuple

from cem_ord_harness.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def report(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def system(self):
        return self.report["systems"][0]

    @property
    def cem(self):
        return self.system["scores"]["cem_ord"]

    @property
    def error(self):
        assert (self.status, self.out) == (1, "")
        return self.err[self.err.index("error: ") :]


def cem_ord(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("always", UserWarning)
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
    out.seek(0)
    return Outcome(status, out.read(), err.getvalue())


def score(*arguments):
    """`cem-ord score` for its scores alone, as JSON."""
    return cem_ord("score", *arguments, "--format", "json", "--resamples", "0")
