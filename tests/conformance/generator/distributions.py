"""What SciPy says of each sampler's law, and JAX of the gamma's derivative, for `tests/js/samplers.test.mjs`."""

import json
from pathlib import Path

import jax
import numpy as np
from samplers import KEY, gamma
from scipy import stats
from scipy.stats.distributions import rv_frozen

LEVELS = np.array([1e-4, 1e-3, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999, 0.9999])
LAWS: list[tuple[str, list[float], rv_frozen]] = [
    ("exponential", [], stats.expon()),
    *[("bernoulli", [p], stats.bernoulli(p)) for p in (2e-4, 0.3, 0.9998)],
    *[("gamma", [a], stats.gamma(a)) for a in (1e-3, 0.05, 0.5, 0.999, 1, 2.5, 100, 1e6, 1e14)],
    *[
        ("beta", [a, b], stats.beta(a, b))
        for a, b in ((1e-3, 1e-3), (0.01, 5), (0.5, 0.5), (1, 1), (2, 5), (1e6, 0.3), (1e7, 1e7))
    ],
    *[("poisson", [rate], stats.poisson(rate)) for rate in (1e-3, 0.5, 4, 9.999, 10, 14, 300, 1e6, 2e9)],
]


def cells(law: rv_frozen, dtype: str) -> dict[str, list[float]]:
    """Edges that rounding to this type does not blur, and the chance of being no more than each."""
    info = np.finfo(dtype)
    if hasattr(law, "pmf"):
        # Any edges serve, and SciPy takes minutes to find the quantiles of a large count.
        edges = np.unique([0, 1, *np.floor(law.mean() + law.std() * stats.norm.ppf(LEVELS))])
        edges = edges[(law.cdf(edges) > 1e-5) & (law.sf(edges) > 1e-5)]
    else:
        edges = np.unique([*law.ppf(LEVELS), 0.5])
        blur = law.cdf(edges * (1 + float(info.eps))) - law.cdf(edges * (1 - float(info.eps)))
        edges = edges[(edges > info.tiny) & (blur < 1e-4 * np.minimum(law.cdf(edges), law.sf(edges)) ** 0.5)]
    return {"edges": edges.tolist(), "below": law.cdf(edges).tolist()}


def write_distributions(path: Path) -> None:
    laws = [
        {"name": name, "parameters": parameters, "dtype": dtype} | cells(law, dtype)
        for name, parameters, law in LAWS
        for dtype in ("float32", "float64")
    ]
    shapes = np.repeat([0.01, 0.3, 1, 1.5, 7, 200], 8)
    slopes = np.asarray(jax.lax.random_gamma_grad(shapes, gamma(KEY, shapes)))
    table = {
        "laws": [law for law in laws if law["edges"]],
        "chiSquaredLimits": stats.chi2.isf(1e-6, np.arange(1, 64)).round(2).tolist(),
        "gammaSlopes": {"key": KEY.tolist(), "shapes": shapes.tolist(), "slopes": slopes.tolist()},
    }
    path.write_text(json.dumps(table, separators=(",", ":")).replace('{"name"', '\n{"name"') + "\n")
