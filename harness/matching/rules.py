"""Everything that decides how files are read and matched."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cem_ord import Scale
from cem_ord.scale import Label, as_label

from ..errors import InputError
from ..readers import Layout
from ..readers.layout import folded
from ..readers.roles import Purpose

Columns = str | Iterable[str] | None


@dataclass(frozen=True)
class Rules:
    scale: Scale | None = None
    gold_layout: Layout = field(default_factory=Layout)
    run_layout: Layout = field(default_factory=Layout)
    run_purpose: Purpose = "run like the gold"
    aliases: Mapping[Any, Label] = field(default_factory=dict)
    leave_out: tuple[Label, ...] = ()
    allow_missing: bool = False
    round: bool = False
    pooled: bool = False

    @classmethod
    def stated(
        cls,
        *,
        labels: Any = None,
        task: Any = None,
        columns: Columns = None,
        run_columns: Columns = None,
        encoding: str = "utf-8",
        **policies: bool,
    ) -> Rules:
        """The rules that a user's options amount to. An option overrides the task."""
        try:
            scale = None if labels is None else Scale(listed(labels))
        except ValueError as error:
            raise InputError(f"Check --labels. {error}") from None
        if scale and len(scale) == 1 and re.search(r"[\s<;|]", str(scale.labels[0])):
            raise InputError("Check --labels. Put commas between the classes, as in low,mid,high.")
        rules = cls(scale, **policies)  # type: ignore[arg-type]
        if task is not None:
            rules = replace(
                rules,
                scale=scale or task.scale,
                gold_layout=task.gold_layout,
                run_layout=task.run_layout,
                aliases=task.aliases,
                leave_out=tuple(task.leave_out),
            )
        known = (*(rules.scale or ()), *rules.aliases, *rules.leave_out)

        def completed(layout: Layout, stated: Columns) -> Layout:
            if isinstance(stated, Mapping):
                stated = [f"{role}={name}" for role, name in stated.items()]
            if stated is not None:
                parts = (column.partition("=") for column in listed(stated))
                roles = tuple(role.lower() + sign + name for role, sign, name in parts)
                layout = Layout(roles, for_this_file=True)
            return replace(layout, encoding=encoding, known_labels=known)

        return replace(
            rules,
            gold_layout=completed(rules.gold_layout, columns),
            run_layout=completed(rules.run_layout, run_columns or columns),
            run_purpose="run" if run_columns else "run like the gold",
        )

    @property
    def names_the_answers(self) -> bool:
        """Whether --run-columns says which column holds them."""
        roles = {column.partition("=")[0] for column in self.run_layout.columns or ()}
        return self.run_purpose == "run" and "label" in roles

    def label(self, text: str) -> Label | None:
        """What a cell names, once the task's other spellings are resolved."""
        return self._aliases.get(folded(text), as_label(text))

    def leaves_out(self, text: str) -> bool:
        return any(folded(label) in (folded(text), self.label(text)) for label in self.leave_out)

    @cached_property
    def _aliases(self) -> dict[Label | None, Label | None]:
        return {folded(spelling): as_label(label) for spelling, label in self.aliases.items()}


def listed(value: Any) -> Any:
    """A list, which may be written "a,b,c" as on the command line."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value
