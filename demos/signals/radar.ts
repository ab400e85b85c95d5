import { random } from "brooklet/algorithms";
import { fft, findSignal, ifft, magnitude } from "brooklet/signal";

const [CODE, LENGTH, DELAYS] = [4000, 4096, 96];
/** In cycles over the whole pulse. */
const SHIFTS = Array.from({ length: 16 }, (_, i) => (i - 8) / 2);

/** A moving target whose echo is 20 dB under the noise, and the matched filters' map of it by shift and delay. */
export function radar(gpu, { echo, match }) {
  const code = random(gpu, [CODE], { seed: 1 }).lt(0.5).where(1, -1).compute();
  const bank = fft(
    echo.over([SHIFTS.length, LENGTH])(
      code,
      0,
      SHIFTS.map((shift) => [shift / CODE]),
    ),
  );
  const state = { code, bank, received: gpu.zeros([LENGTH, 2]), afterglow: gpu.zeros([SHIFTS.length, DELAYS]) };
  let [time, truth] = [0, {}];
  function next() {
    truth = { delay: Math.round(48 + 38 * Math.sin(time / 60)), shift: Math.round(6 * Math.cos(time / 60)) / 2 };
    const noise = random(gpu, [LENGTH, 2], { seed: 2 + time++, distribution: "normal", std: Math.SQRT1_2 });
    state.received.write(
      echo
        .over([LENGTH])(code, truth.delay, [truth.shift / CODE])
        .mul(0.1)
        .add(noise)
        .compute(),
    );
    const map = magnitude(ifft(match(fft(state.received).expandDims(0), bank)).slice(null, [null, DELAYS]));
    state.afterglow.write(
      map
        .div(0.1 * CODE)
        .square()
        .maximum(state.afterglow.mul(0.96))
        .compute(),
    );
    return state.afterglow;
  }
  async function figures() {
    const { delay, shift } = truth;
    const [peak] = await findSignal(state.received, code, { sampleRate: CODE, dopplers: SHIFTS, count: 1 });
    return {
      "True delay": delay,
      "Found delay": peak?.delay ?? "none",
      "True shift": shift,
      "Found shift": peak?.doppler ?? "none",
    };
  }
  return { state, next, figures };
}
