"""Reports on invented data, for the tests of the output formats."""

import random
import warnings

from cem_ord_harness import score

HOSTILE = [
    "<script>",
    "<img src=x onerror=alert(1)>",
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "a|b",
    "[red]",
    "[a](b)",
    "$x$",
    "50%_a&b",
    "*a* _b_ `c`",
    "\\input{x}~^#",
    "{{7*7}}",
    "\"a\",'b'--&lt;",
]


def quietly(gold, runs, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return score(gold, runs, **options)


def invented(names, *, labels=(1, 2, 3), topics=None, items=240, **options):
    """Each run is noisier than the one before it."""
    generator = random.Random(0)
    gold = [generator.choice(labels) for _ in range(items)]
    runs = {
        name: [
            generator.choice(labels) if generator.random() < (place + 1) / len(names) else label
            for label in gold
        ]
        for place, name in enumerate(names)
    }
    if topics:
        options["topics"] = [topics[item % len(topics)] for item in range(items)]
    return quietly(gold, runs, labels=labels, **{"resamples": 100} | options)


def hostile(names=HOSTILE):
    """The same names serve for the runs, the labels and the topics."""
    report = invented(names, labels=names, topics=names, against=names[0])
    return report.model_copy(update={"note": f"# {' '.join(names)}"})
