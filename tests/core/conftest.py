from functools import partial

import pytest

import cem_ord


@pytest.fixture
def load(tmp_path):
    """`cem_ord.load`, with evaluate's working files in the test's own folder."""
    return partial(cem_ord.load, cache_dir=str(tmp_path))
