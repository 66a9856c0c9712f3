"""The presets of the Understand tab. The conferences' class sizes are those of the paper."""

from typing import NamedTuple


class Preset(NamedTuple):
    name: str
    labels: list[str]
    counts: list[list[int]]
    # The cell to explain: its gold class and its answer.
    cell: tuple[int, int]


class Lesson(NamedTuple):
    title: str
    text: str
    presets: list[Preset]


_POLARITY = ["negative", "neutral", "positive"]
_VERDICTS = ["reject", "weak reject", "undecided", "weak accept", "accept"]


def _reviews(name: str, sizes: list[int]) -> Preset:
    """A system that is perfect, except that it gives five weak rejects a weak accept."""
    counts = [[size * (gold == answer) for answer in range(5)] for gold, size in enumerate(sizes)]
    counts[1][1] -= 5
    counts[1][3] += 5
    return Preset(name, _VERDICTS, counts, (1, 3))


def _majority(common: int, rare: int) -> Preset:
    return Preset(f"{common} to {rare}", ["healthy", "sick"], [[common, 0], [rare, 0]], (1, 0))


LESSONS = [
    Lesson(
        "Equal accuracy",
        "Both systems are right on 70 of 100 items. B confuses the two ends less often, and CEM "
        "sees it.",
        [
            Preset("System A", _POLARITY, [[5, 1, 4], [5, 50, 5], [7, 8, 15]], (2, 0)),
            Preset("System B", _POLARITY, [[7, 1, 2], [12, 45, 3], [4, 8, 18]], (2, 0)),
        ],
    ),
    Lesson(
        "One mistake, two conferences",
        "Five weak rejects get a weak accept. That is far off where most papers lie between the "
        "two, and close where few do.",
        [
            _reviews("Crowded middle", [7, 105, 193, 90, 7]),
            _reviews("Empty middle", [180, 10, 3, 10, 173]),
        ],
    ),
    Lesson(
        "The majority baseline",
        "Always answering the largest class takes no skill, yet scores high on skewed classes. "
        "Report it beside your score.",
        [_majority(50, 50), _majority(90, 10), _majority(99, 1)],
    ),
]
