"""What evaluate and Trainer know but do not hand over, where a score would be wrong without it."""

import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any


def dropped_by_combine(options: Iterable[str]) -> tuple[Any, Any]:
    """The topics and weights that `evaluate.combine` strips from the call to our caller."""
    frame = sys._getframe(2)
    if not frame.f_code.co_qualname.startswith("CombinedEvaluations.add"):
        return None, None
    given = _variable(frame, "kwargs") or {}
    if misplaced := [name for name in options if name in given]:
        raise TypeError(f"A batch takes no {misplaced[0]!r}. Give options to load.")
    return given.get("topics", given.get("topic")), given.get("sample_weight")


def trainer_shuffles() -> bool:
    """Whether the Trainer that calls us takes the evaluation set in an order of its own."""
    arguments = _in_evaluation_loop("args")
    strategy = getattr(arguments, "train_sampling_strategy", None)
    return strategy == "group_by_length" or bool(getattr(arguments, "group_by_length", False))


def trainer_starts_evaluating() -> bool:
    """Whether the Trainer that calls us is at the first batch of an evaluation."""
    return bool(_in_evaluation_loop("step") == 0)


def _in_evaluation_loop(name: str) -> Any:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_qualname != "Trainer.evaluation_loop":
        frame = frame.f_back
    return frame and _variable(frame, name)


def _variable(frame: FrameType, name: str) -> Any:
    variables = frame.f_locals
    value = variables.get(name)
    # Before Python 3.13 this is a copy that the frame keeps, and it would hold a batch's tensors.
    if type(variables) is dict:
        variables.clear()
    return value
