// Times Brooklet beside hand-written GLSL, and checks the results of both.

import type { CompileOptions, Device, Stream } from "brooklet";
import { noise } from "../noise.js";
import { COLLECTIVES } from "./collectives.js";
import { KERNELS } from "./kernels.js";
import type { HandWritten, Pair, Work } from "./pair.js";
import type { RawGl } from "./raw-gl.js";

/** The median milliseconds of one call, with its data on the GPU. A wrong result is not timed, and has an `error`. */
export interface Measurement {
  readonly ms?: number;
  /** `ms` as a multiple of the hand-written shader's. */
  readonly ratio?: number;
  readonly error?: string;
}

/** One job, in hand-written GLSL and in Brooklet, by default and with `precision: "fast"`. */
export interface Comparison {
  readonly name: string;
  /** What limits the hand-written shader on a card. */
  readonly bound: "memory" | "arithmetic";
  readonly elements: number;
  readonly glsl: Measurement;
  readonly default: Measurement;
  readonly fast: Measurement;
}

export interface Effort {
  readonly rounds: number;
  /** One call can take less time than the wait for it, so a timing is of enough calls to last this long. */
  readonly leastMs: number;
}

export const PAIRS: Readonly<Record<string, Pair>> = { ...KERNELS, ...COLLECTIVES };

/** How many numbers of each result are compared with float64. */
const SAMPLES = 1000;
/** A card's own functions may be this far off: its sine need only be within 2⁻¹¹. */
const ROUGH_TOLERANCE = 2e-3;
const MAX_CALLS = 1024;

interface Contender {
  /** Makes one call, and reads the whole result. */
  read(): ArrayLike<number>;
  /** Makes several calls, and waits for the last. */
  run(calls: number): void;
}

/** Gives the milliseconds of one call. */
type Timer = () => number;

function byBrooklet(gpu: Device, call: () => Stream): Contender {
  return {
    read: () => gpu.scope(() => call().readSync() as Float32Array),
    run: (calls) =>
      gpu.scope(() => {
        let last = call();
        for (let i = 1; i < calls; i++) {
          const next = call();
          last.dispose();
          last = next;
        }
        last.flatten().slice(0, 1).readSync();
      }),
  };
}

function byHand(raw: RawGl, { start, unpack }: HandWritten): Contender {
  return {
    read: () => unpack(raw.read(start())),
    run(calls) {
      for (let i = 1; i < calls; i++) start();
      raw.wait(start());
    },
  };
}

function verify(result: ArrayLike<number>, { expected }: Work, tolerance: number): void {
  const indices = new Set(Array.from(noise(SAMPLES, 5), (u) => Math.floor(((u + 1) / 2) * result.length)));
  for (const i of indices) {
    const wanted = expected(i);
    if (wanted !== undefined && !(Math.abs(result[i] - wanted) <= tolerance * Math.max(1, Math.abs(wanted))))
      throw new Error(`gave ${result[i]} at ${i}, not ${wanted}`);
  }
}

function timerOf({ run }: Contender, leastMs: number): Timer {
  let calls = 1;
  const time = (): number => {
    const start = performance.now();
    run(calls);
    return performance.now() - start;
  };
  // The first wait may compile a shader of its own.
  run(1);
  while (calls < MAX_CALLS && time() < leastMs) calls *= 2;
  return () => time() / calls;
}

/** Of the hand-written settings, keeps the one that is fastest on this driver. */
function fastestByHand(raw: RawGl, work: Work, leastMs: number): HandWritten {
  const settings = work.byHand.map((make) => make(raw));
  if (settings.length === 1) return settings[0];
  const timers = settings.map((setting) => timerOf(byHand(raw, setting), leastMs / 2));
  const [first, second] = [0, 1].map(() => timers.map((timer) => timer()));
  const times = first.map((time, i) => Math.min(time, second[i]));
  const [fastest] = settings.splice(times.indexOf(Math.min(...times)), 1);
  for (const { textures } of settings) raw.free(textures);
  return fastest;
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** Lets a page paint, and the device free what it has dropped. */
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Runs one job three ways. `raw` must be on the same driver as `gpu`. */
export async function compare(
  gpu: Device,
  raw: RawGl,
  name: string,
  elements: number,
  { rounds, leastMs }: Effort,
): Promise<Comparison> {
  const { bound, tolerance, make } = PAIRS[name];
  const work = make(elements);
  const rough = tolerance && ROUGH_TOLERANCE;
  let handWritten: HandWritten | undefined;
  const inputs: Stream[] = [];
  function onDevice(options: CompileOptions): Contender {
    for (const [data, shape] of work.inputs.slice(inputs.length)) inputs.push(gpu.stream(data, shape));
    const kernel = work.onDevice(gpu, options);
    return byBrooklet(gpu, () => kernel(...inputs));
  }
  function inGlsl(): Contender {
    handWritten = fastestByHand(raw, work, leastMs);
    return byHand(raw, handWritten);
  }
  const entrants = [
    { open: inGlsl, allowed: rough },
    { open: () => onDevice({ precision: "exact" }), allowed: tolerance },
    { open: () => onDevice({ precision: "fast" }), allowed: rough },
  ];
  const runs: { timer?: Timer; times: number[]; error?: string }[] = [];
  try {
    for (const { open, allowed } of entrants) {
      await pause();
      try {
        const contender = open();
        verify(contender.read(), work, allowed);
        runs.push({ timer: timerOf(contender, leastMs), times: [] });
      } catch (error) {
        runs.push({ error: (error as Error).message, times: [] });
      }
    }
    // Taking turns, with another going first in each round, spreads any drift in the GPU's clock over all three.
    for (let round = 0; round < rounds; round++) {
      await pause();
      for (let i = 0; i < runs.length; i++) {
        const { timer, times } = runs[(round + i) % runs.length];
        if (timer) times.push(timer());
      }
    }
  } finally {
    for (const input of inputs) input.dispose();
    raw.free(handWritten?.textures ?? []);
  }
  const [glsl, ...ours] = runs.map(({ error, times }): Measurement => (error ? { error } : { ms: median(times) }));
  const [exact, fast] = ours.map((run) => (run.ms && glsl.ms ? { ...run, ratio: run.ms / glsl.ms } : run));
  return { name, bound, elements, glsl, default: exact, fast };
}
