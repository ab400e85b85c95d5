"""Writes array-functions.json: NumPy's and SciPy's results for calls, and mpmath's for the special functions."""
import json
from pathlib import Path
import warnings

import mpmath
import numpy as np
import scipy.special

warnings.simplefilter("ignore")
mpmath.mp.dps = 40
rng = np.random.default_rng(19)
nan, inf = np.nan, np.inf
draw = lambda *shape: (rng.integers(-80, 80, shape) / 8).astype("float32")

table = draw(11, 4)
holes = table.copy()
holes[[0, 3, 4], 0], holes[:, 2], holes[1:, 3] = nan, nan, nan
cube = draw(2, 3, 4)
DATA = dict(
    table=table, holes=holes, cube=cube, row=draw(11), square=draw(4, 4), tall=draw(3, 1), deep=draw(2, 4, 4),
    holes64=holes.astype("float64") + 1e-9 * table, table64=table.astype("float64") / 3 + 1e6, table16=table.astype("float16"),
    ints=rng.integers(-9, 9, (11, 4)).astype("int32"), bytes=rng.integers(0, 256, (11, 4)).astype("uint8"), mask=table > 0,
    large=rng.integers(2**30, 2**30 + 50, (11, 4)).astype("int32"), offset=table + np.float32(2**20),
    huge=table * np.float32(2.0**100), tiny=table * np.float32(2.0**-100), flat=np.c_[table[:, :3], np.full(11, 0.5, "float32")],
    counts=rng.integers(0, 5, 11).astype("int32"), trust=np.abs(draw(11)), picks=rng.integers(-4, 4, (11, 2)).astype("int32"),
    gaps=np.where(cube > 5, nan, cube).astype("float32"), empty=np.zeros((0, 4), "float32"), one=np.float32(3),
    logits=np.array([[1000, 999, -inf], [0, -30, -40], [-2000, -2000, -2001]], "float32"),
    ends=np.array([[-inf, -inf], [inf, 1], [nan, 1]], "float32"),
)
F, D, I, U = "float32", "float64", "int32", "uint32"
Q = [0, 0.05, 0.25, 0.3, 0.35, 0.5, 0.77, 1]
METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf interpolated_inverted_cdf hazen weibull
median_unbiased normal_unbiased""".split()

# Each call is the result's dtype, the function and its arguments. A last dict has the options. GPUs run the first list.
EVERYWHERE = [
    (F, "nanmean", "holes", 0), (F, "nanstd", "holes", 0, dict(ddof=1)), (F, "nanmax", "holes", 0), (I, "nanargmin", "holes", 1),
    (F, "median", "holes", 0), (F, "nanquantile", "holes", Q, 0), (F, "corrcoef", "tiny", dict(rowvar=False)),
    (I, "bincount", "counts", dict(minlength=7)), (F, "takeAlongAxis", "table", "picks", 1), (F, "repeat", "table", "counts", 0),
    (F, "softmax", "logits", 1), (F, "logsumexp", "logits", 1), (F, "einsum", "ij,kjj->ki", "table", "deep"),
]
MORE = [
    *[(F, name, "gaps", dict(axis=[0, 2], keepdims=True)) for name in "nansum nanprod nanmean nanvar nanmin nanmax nanmedian".split()],
    *[(F, name, "holes", 0) for name in "nansum nanprod nanvar nanmin nanmedian".split()],
    *[(D, name, "holes64", 0) for name in "nansum nanmean nanstd nanmax median nanmedian".split()],
    *[(F, name, "ints", 0) for name in "nanmean nanstd median nanmedian".split()],
    *[(F, name, "empty", 0) for name in "nansum nanprod nanmean nanvar median nanmedian".split()],
    *[(F, "quantile", "table", Q, 0, dict(method=method)) for method in METHODS],
    *[(F, "nanquantile", "holes", Q, dict(axis=0, method=method)) for method in METHODS[1:5]],
    (I, "nanargmax", "holes"), (I, "nanargmax", "ints", 0), (I, "nanmin", "ints"), (I, "nansum", "ints", 0), (F, "nanvar", "large", 0),
    (F, "median", "one"), (F, "median", "table"), (F, "median", "bytes", 1), ("float16", "median", "table16", 0),
    (F, "median", "mask", 1), (F, "percentile", "cube", [10, 90], dict(axis=1, keepdims=True)), (F, "nanpercentile", "holes", 40),
    (I, "quantile", "large", 0.3, 0, dict(method="lower")), (D, "quantile", "table64", Q, 0),
    (F, "cov", "cube2"), (F, "cov", "row"), (F, "cov", "row", "trust"), (F, "cov", "table", "row", dict(rowvar=False, bias=True)),
    *[(F, "cov", x, dict(rowvar=False)) for x in "holes large offset bytes empty".split()], (D, "cov", "table64", dict(rowvar=False)),
    (F, "cov", "table", dict(rowvar=False, fweights="counts")), (F, "cov", "table", dict(rowvar=False, aweights="trust")),
    (F, "cov", "table", dict(rowvar=False, fweights="counts", aweights="trust", ddof=2)), (F, "cov", "tall"),
    (F, "cov", "marked", dict(rowvar=False, fweights="present")),
    *[(F, "corrcoef", x, dict(rowvar=False)) for x in "huge flat holes".split()], (F, "corrcoef", "row", "counts"),
    (F, "bincount", "counts", dict(weights="row")), (I, "bincount", "counts", dict(weights="counts")),
    (F, "diff", "table"), (F, "diff", "table", 3, 0), (F, "diff", "table", 0), (F, "diff", "table", 9), ("bool", "diff", "mask"),
    (F, "diff", "table", dict(axis=1, prepend=1.5, append="table")), (F, "diff", "counts", dict(prepend=0.5)), (I, "diff", "ints", 2),
    (F, "takeAlongAxis", "table", "counts", None), (F, "takeAlongAxis", "table", "picks1", 0), (F, "takeAlongAxis", "cube", "picks3", 1),
    (F, "split", "table", 2, 1), (F, "split", "row", [2, -3, 5, 40]),
    (F, "tile", "tall", 2), (F, "tile", "tall", [2, 2, 3]), (F, "tile", "cube", [2, 1]), (F, "tile", "one", 3), (F, "tile", "tall", [0, 2]),
    (F, "repeat", "cube", 2), (F, "repeat", "cube", 2, 1), (F, "repeat", "cube", [2, 0, 1], 1), (F, "repeat", "tall", [3], 0),
    (F, "repeat", "tall", [0, 0, 0]), (F, "repeat", "tall", 0, 1), (F, "repeat", "empty", 2, 1),
    (F, "softmax", "cube"), (F, "softmax", "ints", 0), (F, "softmax", "cube", [0, 2]), (F, "logsumexp", "ends", 1),
    (F, "logsumexp", "cube", dict(axis=[0, 1], keepdims=True)), (D, "softmax", "table64", 0), (D, "logsumexp", "holes64", 0),
    *[(F, name, "trust") for name in "log1p expm1 erf sigmoid".split()], (F, "erfc", "mask"),
    (F, "hypot", "ints", "bytes"), (F, "hypot", "tall", "row"), (F, "hypot", 2.5, "ints"), (F, "hypot", "ends", [nan, -inf]),
    *[(F, "einsum", text, "square") for text in ["ii", "ii->i", "ji", "ij->", "ij->j", "Ba", "aB", "...i->..."]],
    *[(F, "einsum", text, "square", "square") for text in ["ij,jk", "ji,kj", "ij,ij->i", "ij,ji", "ii,jj", "ij,kl->ljk"]],
    (F, "einsum", "...ij,...jk", "cube", "deep"), (F, "einsum", "...j,...j", "cube", "tall"), (F, "einsum", "i...,...->...i", "cube", "tall"),
    (F, "einsum", "ni,ij,nj->n", "table", "square", "table"), (F, "einsum", "bij,bjk,kl,ml->mib", "cube", "deep", "square", "table"),
    (F, "einsum", ",i->i", "one", "row"), (F, "einsum", "ij,ik->jk", "empty", "empty"), (F, "einsum", "ij,ij", "table", "bytes"),
    (I, "einsum", "ij,ik", "ints", "picks"), (I, "einsum", "ij,i->ij", "ints", "counts"), (I, "einsum", "ij->", "ints"),
    (D, "einsum", "ij,jk", "table64", "square"), ("uint8", "einsum", "ij->ji", "bytes"),
]
DATA.update(marked=np.r_[np.full((1, 4), -2.0**90, "float32"), DATA["offset"]], present=np.arange(12, dtype="int32") % 4)
DATA.update(cube2=cube[0], picks1=DATA["picks"][:, :1], picks3=np.array([[[2], [-1]]], "int32"))


def argument(value):
    """NumPy computes in 64 bits, so that it is the better of the two."""
    if isinstance(value, str) and value in DATA:
        data = DATA[value]
        return data.astype("float64" if data.dtype.kind == "f" else "int64")
    return value


def logsumexp(x, axis=None, keepdims=False):
    """SciPy 1.10 rounds a tiny result to 0."""
    return np.logaddexp.reduce(x, axis, keepdims=keepdims)


def result(name, args):
    options = args[-1] if isinstance(args[-1], dict) else {}
    keywords = {key: tuple(value) if isinstance(value, list) else argument(value) for key, value in options.items()}
    given = [argument(arg) for arg in args if arg is not options]
    if name == "softmax":
        return scipy.special.softmax(*[tuple(arg) if isinstance(arg, list) else arg for arg in given])
    if name == "diff" and args[0] == "mask":
        given[0] = DATA["mask"]
    others = dict(logsumexp=logsumexp, erf=scipy.special.erf, erfc=scipy.special.erfc, sigmoid=scipy.special.expit)
    function = others.get(name) or getattr(np, name.replace("AlongAxis", "_along_axis"))
    return function(*given, **keywords)


def plain(value):
    """JSON has no NaN or infinity, so those are strings."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return json.dumps(value) if not np.isfinite(value) else int(value) if value % 1 == 0 and abs(value) < 2**53 else value
    return value


def array(x, digits=17):
    return dict(shape=np.shape(x), values=[float(f"{float(number):.{digits}g}") for number in np.ravel(x)])


def case(call):
    dtype, name, *args = call
    found = result(name, args)
    parts = found if name == "split" else [found]
    return dict(name=name, args=args, dtype=dtype, results=[array(part, 8 if dtype == F else 17) for part in parts])


def special(dtype, least, most, end):
    """Arguments on both sides of each place where a formula changes, and over the whole range."""
    sizes = [*np.geomspace(least, most, 8), 1e-8, 1e-4, 0.1, 0.4999, 0.5, 0.9999, 1, *rng.uniform(0.2, 3, 6), *np.linspace(3.3, end, 5)]
    x = np.array([*sizes, *-np.array(sizes), 0, inf, -inf, nan], dtype).astype("float64").tolist()
    near = lambda function: lambda x: function(min(max(x, -800), 800))
    functions = dict(
        log1p=lambda x: mpmath.log1p(x) if x >= -1 else nan, expm1=near(mpmath.expm1), erf=near(mpmath.erf), erfc=near(mpmath.erfc),
        sigmoid=near(lambda x: 1 / (1 + mpmath.exp(-x))),
    )
    return dict(x=x, **{name: [nan if v != v else float(function(v)) for v in x] for name, function in functions.items()})


values = dict(
    data={name: dict(array(x), dtype=str(x.dtype)) for name, x in DATA.items()},
    everywhere=[case(call) for call in EVERYWHERE],
    more=[case(call) for call in MORE],
    special={F: special(F, 1e-30, 3e38, 9.1), D: special(D, 1e-300, 1e308, 26.5)},
)
Path(__file__).with_suffix(".json").write_text(json.dumps(plain(values), separators=(",", ":")) + "\n")
