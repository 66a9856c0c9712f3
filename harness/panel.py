"""One gold with several aligned runs, reduced to counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cem_ord import Scale
from cem_ord.counts import Counts

if TYPE_CHECKING:
    from cem_ord.counts import Integers


class Audit(NamedTuple):
    """What became of a run's lines."""

    # Gold items with no line, and those whose line has no class of the scale.
    absent: int = 0
    unusable: int = 0
    # Lines for items that the gold lacks, and lines that repeat an earlier answer.
    extra: int = 0
    repeated: int = 0
    rounded: int = 0


@dataclass(frozen=True)
class Panel:
    scale: Scale
    # Whether the user stated the scale, or it is merely the numbers that occur.
    declared: bool
    topics: tuple[str, ...] | None
    # Sorted, so that nothing depends on the order in which runs were given.
    names: tuple[str, ...]
    # [run, topic, gold, answer]; without topics there is one. The last answer is "unanswered".
    tables: Integers
    audits: tuple[Audit, ...]
    gold_hash: str
    left_out: int = 0
    # Where items were asked for: each distinct row (gold, every run's answer), and its frequency.
    patterns: tuple[Integers, Integers] | None = None

    def counts(self, tie_weight: float = 0.5) -> Counts:
        return Counts.of(self.tables, self.scale.values, tie_weight=tie_weight)
