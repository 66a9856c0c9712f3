"""Load the evaluate module from the installed package."""

import os
from typing import Any

# os.path, because importing pathlib would be a tenth of this package's start-up.
METRIC_PATH: str = os.path.join(os.path.dirname(__file__), "cem_ord.py")  # noqa: PTH118, PTH120


def load(**options: Any) -> Any:
    """Return CEM as an `evaluate.Metric`, from any folder and without a network.

    Takes the options of `scores` (other than the per-item ones) and those of `evaluate.load`.
    """
    import evaluate

    return evaluate.load(METRIC_PATH, **options)
