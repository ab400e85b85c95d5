"""Writes table.json, NumPy's results in float64 for demos/jobs/table.ts."""

import json
from pathlib import Path

import numpy as np

here = Path(__file__).resolve()
table = np.genfromtxt(here.parents[2] / "demos/jobs/data/diamonds.csv.gz", delimiter=",", names=True)
measures = np.column_stack([table[name] for name in ("carat", "depth", "table", "x", "y", "z")])
standard = (measures - measures.mean(0)) / measures.std(0, ddof=1)
eigenvalues, eigenvectors = np.linalg.eigh(np.cov(standard, rowvar=False))
components = (eigenvectors * np.sign(eigenvectors[0]))[:, ::-1].T
coefficients = np.linalg.lstsq(np.c_[measures, np.ones(len(table))], table["price"], rcond=None)[0]
values = {
    "variances": eigenvalues[::-1],
    "components": components,
    "everyThousandthScore": (standard @ components[:2].T)[::1000],
    "coefficients": coefficients,
}
here.with_suffix(".json").write_text(json.dumps({name: x.ravel().tolist() for name, x in values.items()}) + "\n")
