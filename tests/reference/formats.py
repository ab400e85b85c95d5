"""Makes formats.json: files as NumPy and SciPy write them, with the numbers that those read back. Run it from the root."""
import base64
import gzip
import hashlib
import io
import json
import struct
from pathlib import Path

import numpy as np
import scipy.io
import scipy.io.wavfile
import scipy.sparse


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def text(data):
    return base64.b64encode(data).decode()


def described(a):
    a = np.asarray(a.toarray() if scipy.sparse.issparse(a) else a)
    real = np.stack([a.real, a.imag], -1) if a.dtype.kind == "c" else a
    # JSON has no NaN or infinity, so the numbers are text.
    values = " ".join(repr(float(x)).replace("inf", "Infinity") for x in real.ravel())
    return {"dtype": a.dtype.name, "shape": real.shape, "values": values}


def npy(a, version=None):
    return {"file": text(written(lambda f: np.lib.format.write_array(f, a, version))), **described(a)}


def wav(data):
    rate, samples = scipy.io.wavfile.read(io.BytesIO(data))
    return {"file": text(data), "rate": rate, **described(samples)}


def handmade_wav(order, tag, size, samples, extensible=False):
    """Kinds that SciPy reads and does not write: two channels, after a chunk of odd length."""
    chunk = lambda name, body: name + struct.pack(order + "I", len(body)) + body + b"\0" * (len(body) % 2)
    form = struct.pack(order + "HHIIHH", 0xFFFE if extensible else tag, 2, 8000, 16000 * size, 2 * size, 8 * size)
    if extensible:
        form += struct.pack("<HHII", 22, 8 * size, 3, tag) + bytes.fromhex("00001000800000aa00389b71")
    body = chunk(b"fmt ", form) + chunk(b"JUNK", b"odd") + chunk(b"data", samples)
    return wav(chunk(b"RIFF" if order == "<" else b"RIFX", b"WAVE" + body))


def mtx(a, **options):
    data = written(lambda f: scipy.io.mmwrite(f, a, **options))
    return {"file": text(data), **described(scipy.io.mmread(io.BytesIO(data)))}


def diamonds():
    with gzip.open("demos/jobs/data/diamonds.csv.gz", "rt") as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1, usecols=[0, 4, 5, 6], dtype="float32")
    per_carat = table[:, 3] / table[:, 0]
    return {
        "shape": table.shape,
        "sha256": hashlib.sha256(table.tobytes()).hexdigest(),
        "perCarat": per_carat[::5000].tolist(),
        "mean": per_carat.mean(dtype="float64"),
    }


cube = np.arange(24).reshape(2, 3, 4) - 5
waves = cube / 7 + 1j * cube[::-1]
square = np.array([[4, 0.5, 0], [0.5, -3, 2], [0, 2, 1.25]])
sound = np.array([[0, -1], [0.5, 0.25], [-0.125, 0.75]])
limits = lambda name: np.array([np.iinfo(name).min, 1, np.iinfo(name).max], name)
packed = [0, 1, -1, 2**23 - 1, -(2**23), 0x123456]
arrays = {"a": cube.astype("f4"), "größe": np.float64(2.5), "words": np.array(["x"])}

reference = {
    "npy": {
        **{name: npy(limits(name)) for name in ["int8", "uint8", "int16", "uint16", "int32", "uint32"]},
        **{name: npy(np.array([0.1, -0.0, np.nan, -np.inf, 6e-8, 65504], name)) for name in ["f2", "f4", "f8", ">f2"]},
        "int64": npy(np.array([-(2**53), 1700000000123, 2**53])),
        "uint64": npy(np.array([0, 2**53], "u8")),
        "bool": npy(cube[0] > 0),
        "no axes": npy(np.array(1.5)),
        "no elements": npy(np.zeros((0, 3), "f4")),
        "Fortran order": npy(np.asfortranarray(cube, "f4")),
        "big-endian int64 in Fortran order": npy(np.asfortranarray(cube, ">i8")),
        "complex64": npy(waves[0].astype("c8")),
        "big-endian complex128 in Fortran order": npy(np.asfortranarray(waves[0], ">c16")),
        "version 2": npy(square, (2, 0)),
        "version 3": npy(square, (3, 0)),
    },
    "refused": {
        name: text(written(lambda f: np.save(f, a)))
        for name, a in {
            "past 2^53": np.array([1, 2**53 + 1]),
            "objects": np.array([{}]),
            "dates": np.array(["2020-01-01"], "M8[D]"),
            "records": np.zeros(1, [("x", "f4")]),
        }.items()
    },
    "npz": {save.__name__: text(written(lambda f: save(f, **arrays))) for save in [np.savez, np.savez_compressed]},
    "wav": {
        name: wav(written(lambda f: scipy.io.wavfile.write(f, 22050, a)))
        for name, a in {
            "uint8": (sound * 128 + 128).astype("u1"),
            "int16": (sound * 2**15).astype("i2"),
            "mono": (sound[:, 1] * 2**15).astype("i2"),
            "int32": (sound * 2**31).astype("i4"),
            "float32": sound.astype("f4"),
            "float64": sound,
        }.items()
    },
    "otherWav": {
        "24 bits": handmade_wav("<", 1, 3, b"".join(x.to_bytes(3, "little", signed=True) for x in packed)),
        "big-endian 24 bits": handmade_wav(">", 1, 3, b"".join(x.to_bytes(3, "big", signed=True) for x in packed)),
        "extensible int16": handmade_wav("<", 1, 2, (sound * 2**15).astype("<i2").tobytes(), True),
        "extensible float32": handmade_wav("<", 3, 4, sound.astype("<f4").tobytes(), True),
    },
    "mtx": {
        "dense": mtx(cube[0] / 7),
        "integers": mtx(cube[0] * 2**33),
        "a column": mtx(square[:, :1]),
        "symmetric": mtx(square, symmetry="symmetric"),
        "complex": mtx(waves[0]),
        "hermitian": mtx(np.array([[1, 2 + 3j], [2 - 3j, 4]])),
        "sparse": mtx(scipy.sparse.coo_matrix(square[:2])),
        "sparse and skew": mtx(scipy.sparse.coo_matrix(np.triu(square) - np.tril(square))),
        "pattern": mtx(scipy.sparse.coo_matrix(square), field="pattern"),
    },
    "savetxt": {"file": text(written(lambda f: np.savetxt(f, cube[0] / 7, header="a b c d"))), **described(cube[0] / 7)},
    "diamonds": diamonds(),
}
Path(__file__).with_name("formats.json").write_text(json.dumps(reference, indent=2) + "\n")
