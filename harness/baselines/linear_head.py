"""A linear layer on fixed features, tuned on validation CEM in the same way for every loss."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import torch
from scipy import sparse

from ..progress import track
from .objective import Objective
from .settings import Settings
from .splits import Answers, Splits

# AdamW ignores the size of a loss, so one grid is fair to all. It is made for rows of length 1.
GRID = [
    {"lr": rate, "weight_decay": decay}
    for rate, decay in product((0.01, 0.05, 0.25), (0.003, 0.03, 0.3))
]
EPOCHS = 15
STEPS_PER_EPOCH = 24


def fit_and_answer(
    train: Any, validation: Any, test: Any, splits: Splits, settings: Settings
) -> Answers:
    """Train a head for each point of the grid; the best head at its best epoch answers.

    The features are NumPy arrays or SciPy CSR matrices, in single precision.
    """
    objective = Objective(splits, settings.loss, settings.decision)
    weights = [torch.zeros(train.shape[1], objective.width, requires_grad=True) for _ in GRID]
    biases = [torch.zeros(objective.width, requires_grad=True) for _ in GRID]
    groups = [{"params": [weight], **point} for weight, point in zip(weights, GRID, strict=True)]
    optimizer = torch.optim.AdamW(
        [*groups, {"params": biases, "lr": 0.02, "weight_decay": 0}], fused=True
    )
    generator = np.random.default_rng(settings.seed)
    best: dict[str, Any] = {"validation_cem": -1.0}
    for epoch in track(range(1, EPOCHS + 1), "Training the head"):
        order = generator.permutation(len(splits.train))
        for batch in np.array_split(order, min(STEPS_PER_EPOCH, len(order))):
            # The heads share their batches, so one product serves them all.
            outputs = _product(train[batch], torch.cat(weights, 1)) + torch.cat(biases)
            gold = torch.from_numpy(splits.train_gold[batch]).repeat_interleave(len(GRID))
            optimizer.zero_grad()
            objective.loss(outputs.view(-1, objective.width), gold).backward()
            optimizer.step()
        for weight, bias, point in zip(weights, biases, GRID, strict=True):
            head = weight.detach().numpy().copy(), bias.detach().numpy().copy()
            cem = splits.validation_cem(objective.answers(validation @ head[0] + head[1]).positions)
            if cem >= best["validation_cem"]:
                best, chosen = {"validation_cem": cem, "best_epoch": epoch, **point}, head
    return replace(objective.answers(test @ chosen[0] + chosen[1]), details=best)


def _product(features: Any, weights: torch.Tensor) -> torch.Tensor:
    if not sparse.issparse(features):
        return torch.from_numpy(features) @ weights
    return torch.nn.functional.embedding_bag(
        torch.from_numpy(features.indices).long(),
        weights,
        torch.from_numpy(features.indptr[:-1]).long(),
        mode="sum",
        per_sample_weights=torch.from_numpy(features.data),
    )
