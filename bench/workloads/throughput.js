// The jobs of `brooklet check`, with more rounds, and on a GPU at sizes that fill a large card.
import { compare, PAIRS } from "brooklet/benchmark";

async function run(name, { gpu, raw }) {
  const [small, , large] = PAIRS[name].sizes;
  const job = await compare(gpu, raw, name, gpu.info.software ? small : large, { rounds: 7, leastMs: 100 });
  const ways = { Brooklet: job.default, GLSL: job.glsl, 'Brooklet, `precision: "fast"`': job.fast };
  return Object.fromEntries(
    Object.entries(ways).map(([way, { ms, error }]) => {
      if (error) throw new Error(`${name}, ${way}: ${error}`);
      return [way, { resident: ms }];
    }),
  );
}

export const THROUGHPUT = Object.fromEntries(
  Object.keys(PAIRS).map((name) => [`throughput: ${name}`, { run: (place) => run(name, place), targets: {} }]),
);
