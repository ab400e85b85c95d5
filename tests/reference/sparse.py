"""Makes the matrix of demos/jobs/sparse.ts, and solves it with SciPy.

Run it from the project's root, with the path of vega-datasets' flights-airport.csv.
"""

import csv
import gzip
import io
import json
import sys

import numpy as np
from scipy import sparse
from scipy.io import mmread, mmwrite
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

GOAL = "HNL"
MATRIX = "demos/jobs/data/flights.mtx.gz"

with open(sys.argv[1]) as file:
    origins, destinations, counts = zip(*list(csv.reader(file))[1:])
codes, ends = np.unique([origins, destinations], return_inverse=True)
flights = sparse.csr_matrix((np.array(counts, float), ends.reshape(2, -1)), shape=(len(codes),) * 2)

# Only the airports that have a way to the goal and back, with the busiest first.
parts = connected_components(flights, connection="strong")[1]
order = np.argsort(-np.ravel(flights.sum(1)), kind="stable")
order = order[parts[order] == parts[codes == GOAL]]
codes, flights = codes[order], flights[order][:, order]

chances = sparse.diags(1 / np.ravel(flights.sum(1))) @ flights
others = codes != GOAL
matrix = sparse.eye(others.sum()) - chances[others][:, others]

text = io.BytesIO()
comment = f" I - P, for a walk along the US flights of 2008 that ends at {GOAL}. The rows are\n " + " ".join(codes[others])
mmwrite(text, matrix.astype(np.float32), comment=comment, precision=8)
with open(MATRIX, "wb") as file:
    file.write(gzip.compress(text.getvalue(), mtime=0))

# The same float32 numbers that Brooklet reads, solved in float64.
stored = mmread(MATRIX).astype(np.float32).astype(np.float64).tocsc()
times = spsolve(stored, np.ones(stored.shape[0]))
with open("tests/reference/sparse.json", "w") as file:
    json.dump({"first": codes[0], "times": [float(f"{time:.12g}") for time in times]}, file)
    file.write("\n")
