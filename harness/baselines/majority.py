"""Always the most frequent class of the training gold."""

from .settings import Settings
from .splits import Answers, Splits


def answer(splits: Splits, settings: Settings) -> Answers:
    return Answers.most_probable(splits.shares)
