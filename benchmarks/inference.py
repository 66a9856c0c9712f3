"""The baselines' batched inference beside a plain `transformers.pipeline` call.

    python -m benchmarks.inference [TASK] [--data-dir DIR]

Both sides get the same texts, weights, device and precision; loading is not timed. They take turns,
so that other work on the machine slows both alike, and each side's best time counts.
"""

import argparse
import time

import torch
from transformers import AutoModelForSequenceClassification, pipeline

from cem_ord_harness.baselines.checkpoint import Checkpoint
from cem_ord_harness.baselines.settings import Settings
from cem_ord_harness.tasks import DEFAULT_TASK, load_task

TARGET = 2
MODELS = ["distilbert/distilbert-base-uncased-finetuned-sst-2-english"]


def measure(name: str, texts: list[str], repeats: int) -> bool:
    checkpoint = Checkpoint(Settings(model=name, precision="fp32"))
    model = checkpoint.load(AutoModelForSequenceClassification)
    plain = pipeline("text-classification", name, device=checkpoint.hardware.device)
    sides = {
        "ours": lambda: [
            model.config.id2label[best] for best in checkpoint.logits(model, texts).argmax(-1)
        ],
        "pipeline": lambda: [answer["label"] for answer in plain(texts)],
    }
    rates, answers = dict.fromkeys(sides, 0.0), {}
    for _ in range(repeats):
        for side, work in sides.items():
            start = time.perf_counter()
            answers[side] = work()
            rates[side] = max(rates[side], len(texts) / (time.perf_counter() - start))
    ratio = rates["ours"] / rates["pipeline"]
    same = sum(ours == theirs for ours, theirs in zip(*answers.values(), strict=True))
    met = ratio >= TARGET and same == len(texts)
    cells = [name, *(f"{rate:.0f}" for rate in rates.values()), f"{ratio:.2f}x"]
    print(
        f"| {' | '.join(cells)} | {same} of {len(texts)} | {'yes' if met else 'no'} |", flush=True
    )
    return met


def main(arguments: list[str] | None = None) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default=DEFAULT_TASK)
    parser.add_argument("--data-dir")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--limit", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    texts = list(
        load_task(options.task, data_dir=options.data_dir, limit=options.limit)["test"]["text"]
    )
    print(f"{options.task}, {torch.get_num_threads()} threads\n")
    print(f"| model | our texts/s | pipeline's | ratio | same answers | {TARGET}x met |")
    print("|---|--:|--:|--:|--:|---|")
    return all([measure(name, texts, options.repeats) for name in options.models])  # noqa: C419


if __name__ == "__main__":
    raise SystemExit(not main())
