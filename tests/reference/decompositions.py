"""Writes decompositions.json, NumPy's results for the tests of the decompositions."""

import json
from pathlib import Path

import numpy as np

rng = np.random.default_rng(19)


def whole(*shape):
    return rng.integers(-9, 10, shape).astype(float)


def flat(x):
    return np.ravel(x).tolist()


# All numbers are exact in float32, and so are the dependencies between columns.
groups = np.eye(3)[np.arange(12) % 3]
income = rng.integers(10**6, 10**7, 12)
systems = {
    "tall": whole(12, 5),
    "square": whole(5, 5),
    "wide": whole(5, 12),
    "tall, of low rank": whole(12, 2) @ whole(2, 5),
    "wide, of low rank": whole(5, 2) @ whole(2, 12) * 2.0 ** np.arange(5)[:, None],
    "zeros": np.zeros((12, 5)),
    "columns in unlike units": whole(12, 5) * 2.0 ** np.array([-12, 0, 14, 0, -3]),
    "groups, an intercept and an income": np.c_[groups, np.ones(12), income],
    "low rank in unlike units": whole(12, 2) @ whole(2, 5) * 2.0 ** np.array([0, 2, 4, 22, 24]),
    "a column of zeros beside tiny ones": np.c_[np.zeros(12), whole(12, 4) * 2.0**-110],
    "huge": whole(12, 5) * 2.0**100,
}


def fit(a, rcond=None):
    b = whole(len(a), 2)
    x, residuals, rank, s = np.linalg.lstsq(a, b, rcond=rcond)
    inverse = np.linalg.pinv(a, rcond or 1e-14)
    results = dict(a=a, b=b, x=x, residuals=residuals, s=s, pinv=inverse)
    return dict(shape=a.shape, rank=int(rank), **{name: flat(value) for name, value in results.items()})


def factors(a):
    q, r = np.linalg.qr(a)
    h, tau = np.linalg.qr(a, "raw")
    return dict(shape=a.shape, a=flat(a), Q=flat(q), R=flat(r), h=flat(h), tau=flat(tau))


square = systems["square"]
values = {
    "fits": {name: fit(a) for name, a in systems.items()},
    "truncated": fit(systems["tall"], 0.6),
    "qr": [factors(systems[name]) for name in ("tall", "square", "wide")],
    "eigenvalues": {side: flat(np.linalg.eigvalsh(square, side)) for side in "LU"},
}
Path(__file__).with_suffix(".json").write_text(json.dumps(values) + "\n")
