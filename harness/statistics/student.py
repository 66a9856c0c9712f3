"""Student's t, without SciPy: importing it takes longer than all the statistics together."""

import math
from functools import cache

import numpy as np


@cache
def t_quantile(degrees: int, coverage: float = 0.95) -> float:
    """The t for which P(|T| <= t) is `coverage`."""
    # With t = sqrt(degrees) tan(angle), the density of the angle is cos(angle) ** (degrees - 1).
    nodes, weights = np.polynomial.legendre.leggauss(32)
    half_mass = math.exp(math.lgamma(degrees / 2) - math.lgamma((degrees + 1) / 2))
    half_mass *= math.sqrt(math.pi) / 2
    angle = 0.0
    for _ in range(30):  # Newton's method; the mass is concave, so it never overshoots
        mass = angle / 2 * float(weights @ np.cos(angle / 2 * (nodes + 1)) ** (degrees - 1))
        angle += (coverage * half_mass - mass) / math.cos(angle) ** (degrees - 1)
    return math.sqrt(degrees) * math.tan(angle)
