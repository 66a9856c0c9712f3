"""Loads the tasks that standard input names, a JSON line each, and prints what came of them.

It has a process of its own because the Hub's clients read HF_ENDPOINT when they are imported.
"""

import json
import sys
import warnings

import datasets

from cem_ord_harness.errors import InputError
from cem_ord_harness.tasks import find_task, load_task

# Otherwise the client also asks a second host, the Hub's data set viewer, for optional metadata.
datasets.config.USE_PARQUET_EXPORT = False
datasets.disable_progress_bars()

for line in sys.stdin:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            task = find_task(**json.loads(line))
            result = {split: items.to_dict() for split, items in load_task(task).items()}
            result["scale"] = list(task.scale)
        except InputError as error:
            result = {"error": str(error)}
    result["warnings"] = "\n".join(str(warning.message) for warning in caught)
    print(json.dumps(result), flush=True)
