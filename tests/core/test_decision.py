import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cem_ord import cem_ord_score, decide


def expected_proximity(answer, probabilities, counts):
    total = 0
    for gold, probability in enumerate(probabilities):
        if counts[gold]:
            way = range(answer + 1, gold + 1) if gold >= answer else range(gold, answer)
            mass = (counts[answer] / 2 + sum(counts[k] for k in way)) / sum(counts)
            total -= probability * math.log2(mass)
    return total


@given(st.lists(st.sampled_from([0, 0, 1, 5, 60, 900]), min_size=2, max_size=7).filter(any))
def test_agrees_with_brute_force_also_with_empty_classes(counts):
    rows = np.random.default_rng(0).dirichlet(np.full(len(counts), 0.7), 20)
    for row, answer in zip(rows, decide(rows, counts), strict=True):
        gains = [expected_proximity(s, row, counts) for s in range(len(counts))]
        assert answer == next(s for s, gain in enumerate(gains) if gain > max(gains) * (1 - 1e-12))


def test_the_gold_shares_give_the_constant_answer_that_scores_best():
    counts = [40, 5, 12, 8, 35]
    gold = np.repeat(range(5), counts)
    best = max(range(5), key=lambda answer: cem_ord_score(gold, [answer] * 100))
    assert decide(np.array(counts) / 100, counts) == best


def test_a_rare_class_can_beat_the_most_probable_one():
    # 0.3 x 4.32 + 0.5 x 0.62 + 0.2 x 0.07 = 1.62, against 1.41 for the middle class.
    assert decide([[0.3, 0.5, 0.2]], [10, 60, 30]).tolist() == [0]


def test_a_tie_goes_to_the_lower_class():
    assert decide([[0.45, 0.1, 0.45]], [7, 30, 7]).tolist() == [0]


def test_certainty_of_an_empty_class_is_answered_with_that_class():
    assert decide([[0, 0, 1]], [5, 5, 0]).tolist() == [2]


def test_keeps_leading_axes_and_takes_no_items():
    assert decide(np.eye(3)[[[0, 1], [2, 0]]], [1, 1, 1]).tolist() == [[0, 1], [2, 0]]
    assert decide(np.empty((0, 3)), [1, 1, 1]).shape == (0,)


def test_takes_tensors_in_half_precision_with_gradients():
    import torch

    probabilities = torch.tensor([[0.3, 0.5, 0.2]], requires_grad=True).bfloat16()
    assert decide(probabilities, torch.tensor([10, 60, 30])).tolist() == [0]


@pytest.mark.parametrize(
    ("probabilities", "counts", "message"),
    [
        ([[0.5, 0.5], [2.0, -1.0]], [1, 1], "Row 1.*softmax"),
        ([[0.9, 0.8]], [1, 1], "sum to 1"),
        ([[np.nan, 1]], [1, 1], "Row 0"),
        ([[0.5, 0.5]], [1, 1, 1], "3 classes"),
        ([[0.5, 0.5]], [0, 0], "only zeros"),
        ([[0.5, 0.5]], pd.Series([0, 1, 1]).value_counts(), "order"),
    ],
)
def test_refuses_what_would_give_a_plausible_wrong_answer(probabilities, counts, message):
    with pytest.raises(ValueError, match=message):
        decide(probabilities, counts)
