"""One run against the gold: its counts, and every reason to refuse it or to warn."""

from __future__ import annotations

import warnings

import numpy as np

from cem_ord.scale import Label, as_label

from ..errors import InputError, counted, quoted
from ..panel import Audit
from ..readers import Rows
from ..readers.rows import OVERFLOW
from .answers import UNUSABLE, number_answers
from .gold import LEFT_OUT, Gold
from .keys import Keyed
from .misreading import check_class_ids
from .pairing import (
    check_positions,
    in_same_order,
    key_roles,
    refuse_ids_of_several_topics,
    refuse_swapped_lines,
)
from .rules import Rules

ABSENT = -1


class Match:
    """`items[n]` items of the gold's group `groups[n]` have the answer `answers[n]`."""

    def __init__(self, gold: Gold, rows: Rows, rules: Rules) -> None:
        self._gold, self._rows, self._rules, self._workspace = gold, rows, rules, rows.workspace
        rows.require("label", "--run-columns")
        names = gold.rows.class_names
        ids_are_names = names == [*map(str, range(len(names)))]
        borrowed_names = [] if rows.class_names or ids_are_names else names
        if borrowed_names:
            rows.sheet.read_as_ids(rows.roles.columns["label"], borrowed_names)
        # Predictions in the gold's own table are matched by row, whatever its ids are.
        roles = () if rows.sheet is gold.rows.sheet else key_roles(gold, rows)
        items = gold.keyed_by(roles) if roles else gold.keyed
        self._run = Keyed(rows, roles, "label", topics=False)
        self._repeated = 0
        if "id" not in roles:
            if rows.sheet is not gold.rows.sheet:
                check_positions(gold, gold.keyed_by(roles), self._run)
            self._count(items.by_line, self._run.by_line)
        else:
            repeats = self._count(items.by_name, self._run.by_name)
            without_topics = roles != gold.key_roles
            if (repeats or without_topics) and in_same_order(items, self._run):
                if repeats:
                    refuse_swapped_lines(gold.rows, rows, roles)
                self._count(items.by_line, self._run.by_line)
            else:
                if without_topics:
                    refuse_ids_of_several_topics(items, rows)
                if repeats:
                    self._check_repeats()
        self.audit = Audit(
            absent=self._total(self.answers == ABSENT),
            unusable=self._total(self.answers == UNUSABLE),
            extra=self._extra,
            repeated=self._repeated,
            rounded=self._total(self.answers >= self._answers.first_rounded),
        )
        self._check_answered()
        self._check_range()
        self._check_rounding()
        if borrowed_names:
            check_class_ids(rows, self.labels.values(), borrowed_names)

    @property
    def labels(self) -> dict[int, Label]:
        """The label of each usable answer that was given to a gold item."""
        known = self._answers.labels
        given = np.unique(self.answers[self.answers > UNUSABLE]).tolist()
        return {answer: label for answer in given if (label := known[answer]) is not None}

    def store_items(self) -> str:
        """A table of (place in the gold, answer)."""
        return self._workspace.store(
            f"SELECT gold.place, coalesce(answer, {ABSENT}) AS answer "
            f"FROM {self._items} AS gold LEFT JOIN {self._by_key} USING (key)"
        )

    def release(self) -> None:
        self._run.drop()

    def _total(self, which: np.ndarray) -> int:
        return int(self.items[which].sum())

    def _count(self, items: str, run: str) -> bool:
        """Count the answers, and say whether the run has several lines for some gold item."""
        self._items = items
        self._answers = number_answers(self._rows, run, items, self._gold, self._rules)
        self._by_key = f"(SELECT key, answer, 1 AS lines FROM {self._answers.query})"
        groups, answers, counts, lines = self._joined()
        if counts[groups >= 0].sum() > self._gold.lines:
            # Merging a key's lines takes as long as the join, so only a run that needs it pays.
            self._by_key = (
                "(SELECT key, min(answer) AS answer, count(*) AS lines "
                f"FROM {self._answers.query} GROUP BY key)"
            )
            groups, answers, counts, lines = self._joined()
        self._extra = int(lines[groups < 0].sum())
        kept = (groups >= 0) & (self._gold.code_of[groups] != LEFT_OUT)
        self.groups, self.answers, self.items = groups[kept], answers[kept], counts[kept]
        return bool((lines > counts)[kept].any())

    def _joined(self) -> list[np.ndarray]:
        """The gold's group (-1 for none) and the answer, with their items and the run's lines."""
        # Ids that repeat on both sides multiply. Without that, the limit is never reached.
        pairs = (
            f"SELECT topic, label, answer, lines FROM {self._items} FULL JOIN {self._by_key} "
            f"USING (key) LIMIT {self._gold.lines + self._run.length + 1}"
        )
        counted_pairs = (
            "SELECT topic, label, answer, count(*) AS items, sum(lines)::BIGINT AS lines "
            f"FROM ({pairs}) GROUP BY ALL"
        )
        return self._workspace.arrays(
            f"SELECT coalesce(groups.rowid, -1) AS group_, coalesce(answer, {ABSENT}) AS answer, "
            f"joined.items, coalesce(lines, 0) AS lines FROM ({counted_pairs}) AS joined "
            f"LEFT JOIN {self._gold.groups} AS groups USING (topic, label)"
        )

    def _matched(self) -> str:
        """SQL for the run's lines that answer a gold item which is scored."""
        items = self._gold.scored(self._items)
        return f"(FROM {self._answers.query} SEMI JOIN {items} USING (key))"

    def _first(self, answers: list[int]) -> tuple[str, str]:
        """The first line that gives a gold item one of these answers, and its label."""
        (place,) = self._workspace.one(
            f"SELECT min(place) FROM {self._matched()} "
            f"WHERE answer IN ({', '.join(map(str, answers))})"
        )
        return self._rows.line(place), self._rows.row(place)["label"]

    def _check_repeats(self) -> None:
        rows = self._rows
        self._repeated, conflicts, places = self._workspace.one(
            "SELECT sum(lines - 1), count(*) FILTER (differ), min([a, b]) FILTER (differ) FROM ("
            "SELECT count(*) AS lines, min(answer) <> max(answer) AS differ, "
            "arg_min(place, answer) AS a, arg_max(place, answer) AS b "
            f"FROM {self._matched()} GROUP BY key)"
        )
        if conflicts:
            first, second = (
                f"{quoted(rows.row(place)['label'])} on {rows.line(place)}"
                for place in sorted(places)
            )
            others = f", as do {counted(conflicts - 1, 'other id')}" if conflicts > 1 else ""
            raise InputError(
                f"In {rows.name}, the {rows.item(places[0])} has two answers, {first} and {second}"
                f"{others}. Keep one answer for each id, or list exactly the gold's ids in the "
                "gold's order."
            )

    def _check_answered(self) -> None:
        rows, gold, audit = self._rows, self._gold, self.audit
        items = self._total(self.answers >= ABSENT)
        if audit.absent == items:
            (theirs,) = self._workspace.one(f"SELECT min(place) FROM {self._answers.query}")
            (ours,) = self._workspace.one(f"SELECT min(place) FROM {self._items}")
            raise InputError(
                f"No id of {rows.name} matches the gold. It begins with the {rows.item(theirs)} "
                f"(read as {rows.reading}), and {gold.rows.name} with the {gold.rows.item(ours)}. "
                "Check that the files belong together, or pass --run-columns."
            )
        if not audit.absent and not audit.unusable:
            return
        problem = (
            f"{rows.name} leaves {counted(audit.absent + audit.unusable, 'gold item')} "
            f"unanswered: {' and '.join(self._reasons())}."
        )
        if audit.absent and audit.extra:  # perhaps the same items, spelt differently
            (place,) = self._workspace.one(
                f"SELECT min(place) FROM {self._answers.query} ANTI JOIN {self._items} USING (key)"
            )
            problem += (
                f" It has {counted(audit.extra, 'line')} for other items (first the "
                f"{rows.item(place)})."
            )
        if audit.absent + audit.unusable == items:
            raise InputError(
                f"{problem} That is all of them: check --labels, or pass --run-columns if the "
                f"columns are not {rows.reading}."
            )
        if not self._rules.allow_missing:
            raise InputError(
                f"{problem} Correct the run, or pass --missing zero to give those items no credit."
            )
        warnings.warn(f"{problem} The unanswered items get no credit.", stacklevel=1)

    def _reasons(self) -> list[str]:
        reasons, audit = [], self.audit
        if audit.absent:
            (place,) = self._workspace.one(
                f"SELECT min(place) FROM {self._gold.scored(self._items)} "
                f"ANTI JOIN {self._answers.query} USING (key)"
            )
            reasons.append(f"{audit.absent:,} absent (first the {self._gold.rows.item(place)})")
        if audit.unusable:
            line, text = self._first([UNUSABLE])
            reasons.append(f"{audit.unusable:,} unusable (first on {line}: {self._why(text)})")
        return reasons

    def _why(self, text: str) -> str:
        if not text:
            return "it has no label"
        if OVERFLOW in text:
            return f"it has more cells than {self._rows.reading}"
        if not self._rules.scale or self._rules.round:
            return f"{quoted(text)} is not a number"
        advice = "; --round takes it to the nearest class" * isinstance(as_label(text), float)
        return f"{quoted(text)} is not on the scale {self._gold.scale}{advice}"

    def _check_range(self) -> None:
        """Without a declared scale any number is a class, so look for the usual mistakes."""
        scale = self._gold.scale
        new = {a: x for a, x in self.labels.items() if not isinstance(x, str) and x not in scale}
        if fractional := [answer for answer, label in new.items() if isinstance(label, float)]:
            line, text = self._first(fractional)
            raise InputError(
                f"{self._rows.name}, {line}, has {text}, which is fractional and no gold value. "
                "Pass --round to take a regressor's output to the nearest class, or list it in "
                "--labels if it is a class."
            )
        low, high = scale.values[[0, -1]]
        if outside := [answer for answer, label in new.items() if not low <= label <= high]:
            line, text = self._first(outside)
            total = self._total(np.isin(self.answers, outside))
            warnings.warn(
                f"{self._rows.name} has {counted(total, 'answer')} outside the gold's range, "
                f"{scale.labels[0]} to {scale.labels[-1]} (first on {line}: {text}). Each number "
                "is scored as a class; pass --labels to declare the scale.",
                stacklevel=1,
            )

    def _check_rounding(self) -> None:
        doubtful = self.answers >= self._answers.first_doubtful
        if doubtful.any():
            line, text = self._first(np.unique(self.answers[doubtful]).tolist())
            advice = (
                "leave the label empty where it has no answer"
                if self._rules.scale
                else "declare it with --labels"
            )
            warnings.warn(
                f"{self._rows.name} has {counted(self._total(doubtful), 'answer')} that --round "
                f"moves onto the scale {self._gold.scale} from a whole number or from far outside "
                f"(first on {line}: {text}). Check that the run uses the gold's scale, and "
                f"{advice}.",
                stacklevel=1,
            )
