"""Draw reviewing.png: the same mistake under two gold distributions."""

from pathlib import Path

import matplotlib.pyplot as plt

import cem_ord

CLASSES = ["reject", "weak\nreject", "undecided", "weak\naccept", "accept"]
GOLD, ANSWER = 1, 3
VENUES = {
    "Crowded middle: a large mistake": [7, 105, 193, 90, 7],
    "Empty middle: a small mistake": [180, 10, 3, 10, 173],
}

figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True, layout="constrained")
for panel, (title, counts) in zip(panels, VENUES.items(), strict=True):
    between = [0, counts[GOLD], counts[2], counts[ANSWER] / 2, 0]
    panel.bar_label(panel.bar(CLASSES, counts, color="#d4d7dc", label="other papers"), padding=2)
    panel.bar(CLASSES, between, color="#1f6fb2", label="papers between the answer and the gold")
    bits = cem_ord.proximity(counts)[GOLD, ANSWER]
    share = f"{sum(between):g} of {sum(counts)} papers between"
    panel.set_title(f"{title}\n{share}, so proximity is {bits:.2f} bits", fontsize=11)
    for place, name in [(GOLD, "gold"), (ANSWER, "answer")]:
        spot, arrow = (place, counts[place] + 16), {"arrowstyle": "->"}
        panel.annotate(name, spot, (place, 165), ha="center", weight="bold", arrowprops=arrow)
    panel.spines[["top", "right"]].set_visible(False)
panels[0].set(ylabel="papers in the gold", ylim=(0, 215))
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)
