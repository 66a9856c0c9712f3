"""The invented data with which the page opens: how urgent 400 support tickets are."""

import random

LABELS = ["low", "medium", "high", "critical"]
NOTE = (
    "Invented data on how urgent tickets are. “far-misses” is right most often, but errs widely, "
    "so CEM ranks it second."
)

_CONFUSIONS = {
    "near-misses": [[92, 28, 0, 0], [22, 118, 20, 0], [0, 14, 58, 8], [0, 0, 11, 29]],
    "far-misses": [[92, 2, 10, 16], [4, 126, 4, 26], [19, 0, 61, 0], [13, 1, 0, 26]],
    "plays-safe": [[58, 62, 0, 0], [6, 152, 2, 0], [0, 56, 24, 0], [0, 24, 12, 4]],
}


def _columns() -> list[str]:
    shuffle = random.Random(0).shuffle
    items: list[tuple[str, ...]] = []
    for gold, *rows in zip(LABELS, *_CONFUSIONS.values(), strict=True):
        runs = [
            [label for label, count in zip(LABELS, row, strict=True) for _ in range(count)]
            for row in rows
        ]
        for answers in runs:
            shuffle(answers)
        items += [(gold, *answers) for answers in zip(*runs, strict=True)]
    shuffle(items)
    return ["\n".join(column) for column in zip(*items, strict=True)]


GOLD, *_answers = _columns()
RUNS = list(zip(_CONFUSIONS, _answers, strict=True))
