"""The gold: its items, classes and topics, checked once for all runs."""

from __future__ import annotations

import hashlib
import json
import warnings

import numpy as np

from cem_ord import Scale
from cem_ord.counts import check_table_size
from cem_ord.scale import PADDING, Label, find, numeric_scale

from ..errors import InputError, counted, quoted
from ..readers import Rows
from ..readers.rows import OVERFLOW, too_many_cells
from ..readers.workspace import literal
from .keys import Keyed
from .misreading import check_first_row, check_ids, check_spellings, check_topic_sizes
from .rules import Rules

LEFT_OUT = -1


class Gold:
    """Items are grouped by topic and spelling; `topic_of` and `code_of` describe the groups.

    With `labelled=False` it is only a list of items, all in the scale's first class.
    """

    def __init__(self, rows: Rows, rules: Rules, *, labelled: bool = True) -> None:
        self.rows, self._rules, self._workspace = rows, rules, rows.workspace
        if labelled:
            rows.require("label", "--columns")
            check_first_row(rows)
        self._label = "label" if labelled else literal(str(next(iter(rules.scale or [0]))))
        self._keyed: dict[tuple[str, ...], Keyed] = {}
        self.key_roles = tuple(role for role in ("topic", "id") if rows.has(role))
        self.keyed = self.keyed_by(self.key_roles)
        self.groups = self._workspace.store(
            "SELECT topic, label, count(*) AS items, min(place) AS first, "
            "min(place) FILTER (key IS NULL) AS nameless, sum((key >> 64)::UBIGINT) AS digest "
            f"FROM {self.keyed.by_name} GROUP BY ALL ORDER BY topic, label"
        )
        self._check_groups()
        self.scale, codes = self._read_labels()
        try:
            check_table_size(self._topic_count, len(self.scale))
        except ValueError as error:
            raise InputError(f"{rows.name}: {error}") from None
        self._describe(codes)

    def keyed_by(self, roles: tuple[str, ...]) -> Keyed:
        if roles not in self._keyed:
            self._keyed[roles] = Keyed(self.rows, roles, self._label, self.rows.has("topic"))
        return self._keyed[roles]

    def scored(self, items: str) -> str:
        """SQL for those of the keyed items that are not left out."""
        spellings = ", ".join(map(literal, self._left_out))
        return f"(FROM {items} WHERE label NOT IN ({spellings}))" if spellings else items

    def _check_groups(self) -> None:
        items, spellings, nameless, no_topic = self._workspace.one(
            "SELECT sum(items), count(DISTINCT label), min(nameless), "
            f"min(first) FILTER (topic = '') FROM {self.groups}"
        )
        check_spellings(self.rows, spellings)
        for role, place in (("id", nameless), ("topic", no_topic)):
            if place is not None and self.rows.has(role):
                raise InputError(
                    f"{self.rows.name}, {self.rows.line(place)}, has no {role}. Every gold item "
                    f"needs one (the columns were read as {self.rows.reading})."
                )
        self.lines = int(items)
        self._topic_count = check_topic_sizes(
            self.rows, self.groups, self.lines, self._rules.pooled
        )
        if self.rows.has("id"):
            check_ids(self.rows, self.keyed.by_name, self.lines)

    def _read_labels(self) -> tuple[Scale, dict[str, int]]:
        rules = self._rules
        spellings = self._workspace.all(
            f"SELECT label, min(first) AS place FROM {self.groups} GROUP BY label ORDER BY place"
        )
        labels = {text: rules.label(text) for text, _ in spellings if not rules.leaves_out(text)}
        for text, place in spellings:
            if text in labels:
                self._check_label(text, labels, place)
        if not labels:
            raise InputError(f"Every item of {self.rows.name} has a label that is left out.")
        try:
            numbers = (label for label in labels.values() if isinstance(label, int | float))
            scale = rules.scale or numeric_scale(numbers)
        except ValueError as error:
            raise InputError(f"{self.rows.name}: {error}") from None
        codes = {text: scale.index(label) for text, label in labels.items()}
        return scale, {text: codes.get(text, LEFT_OUT) for text, _ in spellings}

    def _check_label(self, text: str, labels: dict[str, Label | None], place: int) -> None:
        label, scale = labels[text], self._rules.scale
        if OVERFLOW in text:
            raise too_many_cells(self.rows, place)
        if label is None:
            problem = "has no label. Every gold item needs one"
        elif scale is not None:
            if find(scale, label) is not None:
                return
            problem = (
                f"has {quoted(text)}, which is not on the scale {scale}. Correct it, or --labels"
            )
        elif label == PADDING:
            problem = (
                f"has {PADDING}, the usual padding id. Remove such items, or list it in --labels"
            )
        elif not isinstance(label, str):
            return
        elif any(isinstance(other, int | float) for other in labels.values()):
            problem = (
                f"has the label {quoted(text)} among numbers. Correct or remove the line, or list "
                "all classes in --labels"
            )
        else:
            words = ", ".join(quoted(word) for word in [*labels][:6])
            problem = (
                f"has a word for a label, and words have no order of their own. List the classes "
                f"({words}{', ...' * (len(labels) > 6)}) lowest first, as in --labels low,high"
            )
        header = " If the line is a header, name its columns, as in --columns label=NAME."
        first = not self.rows.roles.header and place + 1 == self.rows.sheet.head.rows[0][0]
        first = first and sum(cells[-1] == text for _, cells in self.rows.sheet.head.rows) < 2
        raise InputError(
            f"{self.rows.name}, {self.rows.line(place)}, {problem}. The columns were read as "
            f"{self.rows.reading}; --columns says otherwise."
            + (header if first and self.rows.sheet.unit == "line" and len(labels) > 1 else "")
        )

    def _describe(self, codes: dict[str, int]) -> None:
        groups = self._workspace.all(f"SELECT topic, label, items, digest FROM {self.groups}")
        kept = [group for group in groups if codes[group[1]] != LEFT_OUT]
        topics = {topic: code for code, topic in enumerate(dict.fromkeys(g[0] for g in kept))}
        self.topics = tuple(topics) if self.rows.has("topic") else None
        if len({topic.casefold() for topic in topics}) < len(topics):
            warnings.warn(
                f"{self.rows.name} has topics that differ only in letter case. Each spelling is "
                "scored as a topic of its own.",
                stacklevel=1,
            )
        self.topic_of = np.array([topics.get(group[0], 0) for group in groups])
        self.code_of = np.array([codes[group[1]] for group in groups])
        self.left_out = self.lines - sum(group[2] for group in kept)
        self._left_out = [text for text, code in codes.items() if code == LEFT_OUT]
        if self.left_out:
            names = ", ".join(map(quoted, self._left_out))
            warnings.warn(
                f"{self.rows.name}: left out {counted(self.left_out, 'item')} labelled {names}, "
                "which is not on the scale.",
                stacklevel=1,
            )
        # Sums of the ids' digests stand for the sorted ids, which would take longer than scoring.
        sums: dict[tuple[str, int], list[int]] = {}
        for topic, text, items, digest in kept:
            total = sums.setdefault((topic, codes[text]), [0, 0])
            total[:] = total[0] + items, total[1] + digest
        labels = self.scale.labels
        content = [(topic, labels[code], *total) for (topic, code), total in sorted(sums.items())]
        self.hash = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
