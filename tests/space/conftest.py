import pytest
from command_line import cem_ord
from staged_demo import serving


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The address of the demo, served from a staged folder."""
    folder = tmp_path_factory.mktemp("space")
    assert cem_ord("space", "stage", folder).status == 0
    with serving(folder) as address:
        yield address


@pytest.fixture(scope="session")
def worked():
    """The gold and the answers of system A, whose CEM is 0.7117023174."""
    counts = [[5, 1, 4], [5, 50, 5], [7, 8, 15]]
    pairs = [(g, a) for g, row in enumerate(counts) for a, n in enumerate(row) for _ in range(n)]
    return [gold for gold, _ in pairs], [answer for _, answer in pairs]
