"""Writes recording.json: SciPy's float64 results for demos/jobs/recording.ts. Run it with SciPy 1.10."""
import gzip
import io
import json
from pathlib import Path

from scipy import signal
from scipy.io import wavfile

here = Path(__file__).resolve()
rate, data = wavfile.read(io.BytesIO(gzip.decompress((here.parents[2] / "demos/jobs/data/ecg.wav.gz").read_bytes())))
sos = signal.butter(4, [0.5, 40], "bandpass", fs=rate, output="sos")
resampled = signal.resample_poly(signal.sosfiltfilt(sos, data / 200), 100, rate)
f, power = signal.welch(resampled, fs=100, nperseg=1024)

listed = lambda x: [float(f"{value:.8g}") for value in x]
step = 101
values = {"length": len(resampled), "step": step, "samples": listed(resampled[::step]), "Pxx": listed(power)}
here.with_suffix(".json").write_text(json.dumps({**values, "peak": f[power.argmax()]}) + "\n")
