// The jobs as a careful programmer would write them in JavaScript, on one core.

export function saxpy(a: number, x: Float32Array, y: Float32Array): Float32Array {
  const r = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) r[i] = a * x[i] + y[i];
  return r;
}

export function matmul(a: Float32Array, b: Float32Array, n: number): Float32Array {
  const c = new Float32Array(n * n);
  for (let i = 0; i < n; i++)
    for (let k = 0; k < n; k++) for (let j = 0, s = a[i * n + k]; j < n; j++) c[i * n + j] += s * b[k * n + j];
  return c;
}

/** Returns a radix-2 FFT of `n` complex numbers. Its twiddle table is made here, so that it is not timed. */
export function fftOf(n: number): (z: ArrayLike<number>) => Float64Array {
  const table = new Float64Array(n).map((_, i) =>
    i % 2 ? -Math.sin((Math.PI * (i - 1)) / n) : Math.cos((Math.PI * i) / n),
  );
  return (z) => {
    let [from, to] = [Float64Array.from(z), new Float64Array(2 * n)];
    for (let stride = n; stride >= 2; stride /= 2) {
      for (let p = 0; p < n; p += stride) {
        const [re, im] = [table[p], table[p + 1]];
        for (let i = 2 * p, j = p; j < p + stride; i += 2, j += 2) {
          const x = re * from[i + stride] - im * from[i + stride + 1];
          const y = re * from[i + stride + 1] + im * from[i + stride];
          to[j] = from[i] + x;
          to[j + 1] = from[i + 1] + y;
          to[j + n] = from[i] - x;
          to[j + n + 1] = from[i + 1] - y;
        }
      }
      [from, to] = [to, from];
    }
    return from;
  };
}

/** The delay and shift at which a real pulse best matches a complex signal. */
export function search(signal: Float32Array, pulse: Float32Array, shifts: readonly number[]): number[] {
  const n = signal.length / 2;
  const fft = fftOf(n);
  const spectrum = fft(signal);
  let [most, best] = [0, [0, 0]];
  for (const shift of shifts) {
    const shifted = new Float64Array(2 * n);
    for (let t = 0; t < pulse.length; t++) {
      shifted[2 * t] = pulse[t] * Math.cos(2 * Math.PI * shift * t);
      shifted[2 * t + 1] = pulse[t] * Math.sin(2 * Math.PI * shift * t);
    }
    // Conjugating the product lets a forward transform stand in for the inverse: the magnitudes are the same.
    const z = fft(shifted);
    for (let i = 0; i < 2 * n; i += 2) {
      const re = spectrum[i] * z[i] + spectrum[i + 1] * z[i + 1];
      z[i + 1] = spectrum[i] * z[i + 1] - spectrum[i + 1] * z[i];
      z[i] = re;
    }
    const matched = fft(z);
    for (let delay = 0; delay <= n - pulse.length; delay++) {
      const power = matched[2 * delay] ** 2 + matched[2 * delay + 1] ** 2;
      if (power > most) [most, best] = [power, [delay, shift]];
    }
  }
  return best;
}
