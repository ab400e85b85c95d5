"""Writes filters.json: SciPy's float64 results for tests/suite/signal. Run it with SciPy 1.10."""
import json
from pathlib import Path

import numpy as np
from scipy import signal


def samples(*shape):
    """The tests make the same numbers, which float32 holds exactly."""
    i = np.arange(np.prod(shape))
    return ((i * i * 31 + i * 17) % 257 / 128 - 1).reshape(shape)


def listed(x, digits=9):
    return [float(f"{value:.{digits}g}") for value in np.ravel(x)]


def python(options):
    names = {"returnOnesided": "return_onesided"}
    is_named = lambda value: isinstance(value, list) and isinstance(value[0], str)
    return {names.get(key, key): tuple(value) if is_named(value) else value for key, value in options.items()}


designs = [
    (1, 0.3, {}), (3, 0.2, {}), (3, 0.8, {}), (8, 40, {"fs": 360}),
    (4, 0.5, {"btype": "highpass", "fs": 360}), (5, 0.8, {"btype": "high"}),
    (3, [0.1, 0.8], {"btype": "band"}), (3, [0.2, 0.3], {"btype": "bandpass"}),
    (4, [0.5, 40], {"btype": "bandpass", "fs": 360}),
    (3, [0.05, 0.9], {"btype": "stop"}), (4, [59, 61], {"btype": "bandstop", "fs": 360}),
]
sos = signal.butter(3, [0.1, 0.4], "bandpass", output="sos")
odd = signal.butter(3, 0.2, output="sos")
y, zf = signal.sosfilt(sos, samples(2, 21, 3), axis=1, zi=samples(3, 2, 2, 3))
paddings = [{}, {"padtype": "even"}, {"padtype": "constant", "padlen": 5}, {"padtype": None}]
padtypes = ["mean", "minimum", "maximum", "line", "edge", "reflect", "symmetric", "wrap"]
resamplings = [
    (3, 2, {}), (2, 6, {}), (4, 4, {}), (25, 36, {"window": "hamming"}), (2, 1, {"window": [0.1, 0.4, 0.3, 0.2]}),
    (1, 300, {}), (2, 3, {"axis": 1}), (2, 3, {"cval": 2}), *[(2, 3, {"padtype": padtype}) for padtype in padtypes],
]
spectra = [
    {}, {"nperseg": 16, "fs": 360}, {"nperseg": 16, "average": "median", "detrend": "linear"},
    {"nperseg": 16, "noverlap": 3, "nfft": 21, "scaling": "spectrum", "window": ["kaiser", 4], "average": "median"},
    {"window": [1, 2, 3, 4, 4, 3, 2, 2], "returnOnesided": False, "detrend": False},
]

values = {
    "butter": [
        [order, cutoff, options, listed(signal.butter(order, cutoff, output="sos", **options), 15)]
        for order, cutoff, options in designs
    ],
    "ba": [listed(part, 15) for part in signal.butter(3, 0.2)],
    "sosfiltZi": listed(signal.sosfilt_zi(odd), 15),
    "sosfilt": {"y": listed(y), "zf": listed(zf)},
    "sosfiltfilt": [[o, listed(signal.sosfiltfilt(odd, samples(21, 2) + 3, axis=0, **o))] for o in paddings],
    "resamplePoly": [
        [up, down, o, y.shape, listed(y)]
        for up, down, o in resamplings
        for y in [signal.resample_poly(samples(21, 2), up, down, **python(o))]
    ],
    "welch": [[o, *map(listed, signal.welch(samples(64, 2), axis=0, **python(o)))] for o in spectra],
    "fftn": listed(np.fft.fftn(samples(2, 3, 4, 2) @ [1, 1j], s=[4, 2], axes=[2, 0], norm="ortho").copy().view(float)),
    "convolve": [
        [name, mode, listed(getattr(signal, name)(samples(4, 5), samples(2, 4), mode))]
        for name in ["convolve", "correlate"]
        for mode in ["full", "same", "valid"]
    ],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(values) + "\n")
