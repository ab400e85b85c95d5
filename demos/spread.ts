// npx tsx demos/spread.ts raytracer|protein [--redis URL]: two of the gallery's programs, on a pool or a cluster.
// A cluster's workers need --module demos/spread-worker.js.
import { createDevice } from "brooklet";
import { createCluster } from "brooklet/cluster";
import { imwrite } from "brooklet/cv";
import { createPool, type Pool } from "brooklet/parallel";
import { Argument, program } from "commander";
import { kernels } from "./raytracer/demo.ts";

type Options = { redis?: string; items: number; work?: number; out: string };

const WORKER = new URL("spread-worker.js", import.meta.url);

async function raytracer(pool: Pool, { items, work = 8, out }: Options): Promise<void> {
  const shape = [200, 320];
  const batches = Array(items).fill({ program: "raytracer", shape, count: work });
  const total = new Float32Array(4 * shape[0] * shape[1]);
  for await (const sum of pool.map<Float32Array>(WORKER, batches))
    for (let i = 0; i < sum.length; i++) total[i] += sum[i];
  const gpu = await createDevice({ backend: "cpu" });
  await imwrite(out, kernels(gpu).develop(gpu.stream(total, [...shape, 4])));
  console.log(`${out}: ${items * work} paths a pixel`);
}

async function protein(pool: Pool, { items, work = 30_000 }: Options): Promise<void> {
  const replicas = Array(items).fill({ program: "protein", count: work });
  let replica = 0;
  for await (const share of pool.map<number>(WORKER, replicas))
    console.log(`replica ${replica++}: ${Math.round(100 * share)}% of the native contacts`);
}

const count = (text: string): number =>
  /^[1-9]\d{0,6}$/.test(text) ? Number(text) : program.error(`error: ${text} is not a count`);

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", () => process.exit());

await program
  .addArgument(new Argument("<name>").choices(["raytracer", "protein"]))
  .option("--redis <url>", "use a cluster, and not this machine's pool")
  .option("--items <count>", "batches of paths, or replicas", count, 8)
  .option("--work <count>", "paths a batch, or steps a replica", count)
  .option("--out <file>", "the ray tracer's picture", "teapot.png")
  .action(async (name: "raytracer" | "protein", options: Options) => {
    const pool = await (options.redis ? createCluster({ redis: options.redis }) : createPool());
    await { raytracer, protein }[name](pool, options).finally(() => pool.dispose());
    for (const { backend, elements } of pool.stats().workers) console.log(`${elements} on ${backend}`);
  })
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`));
