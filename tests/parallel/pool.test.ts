import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { DisposedError } from "brooklet";
import { createPool, WorkerError } from "brooklet/parallel";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { succeeds } from "../cli/command.ts";
import { same } from "../support/check.ts";
import { runModule } from "../support/process.ts";
import { SOURCE, slowly, testKernels, until } from "./kernels.ts";

const MODULE = new URL("twice.js", import.meta.url);

/** An orphan that has ended may wait as a zombie. */
function isRunning(pid) {
  try {
    return !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

let pool;
beforeAll(async () => {
  pool = await createPool({ gpus: 1, cpuThreads: 2 });
});
afterAll(() => pool.dispose());
const gpuPid = () => pool.stats().workers.find(({ backend, pid }) => backend === "webgl2" && isRunning(pid))?.pid;

testKernels(() => pool);

test("a large job uses every worker, and a small one only one", async () => {
  const { slow } = pool.compile(`${SOURCE} `);
  async function shares(count) {
    const before = pool.stats().workers;
    same(await slow.over([count])(300), slowly(300, count));
    return pool.stats().workers.map(({ elements }, i) => elements - before[i].elements);
  }
  expect((await shares(100)).sort()).toEqual([0, 0, 100]);
  const large = await shares(2_000_000);
  expect(large.reduce((a, b) => a + b)).toBe(2_000_000);
  expect(Math.min(...large)).toBeGreaterThan(0);
  expect(pool.stats().workers.map(({ backend, pid }) => [backend, pid === process.pid])).toEqual([
    ["webgl2", false],
    ["cpu", true],
    ["cpu", true],
  ]);
});

test("a job ends though its parts seem to take no time, as on a page's coarse clock", async () => {
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const { slow } = pool.compile(`${SOURCE}  `);
  for (const count of [500_000, 1_000_000]) same(await slow.over([count])(3), slowly(3, count));
});

test("an empty job does not spoil the shares of the next", async () => {
  const { slow } = pool.compile(`${SOURCE}   `);
  same(await slow.over([5, 0])(3), []);
  same(await slow.over([500_000])(3), slowly(3, 500_000));
});

test.each(["SIGKILL", "SIGSTOP"])("a worker that gets %s in mid-job holds nothing up", async (signal) => {
  await until(gpuPid);
  const pid = gpuPid();
  let isSent = false;
  const onProgress = () => {
    if (!isSent) isSent = process.kill(pid, signal);
  };
  same(await pool.compile(SOURCE).slow.over([1_000_000])(300, { onProgress }), slowly(300, 1_000_000));
  if (signal === "SIGSTOP") process.kill(pid, "SIGKILL");
  await until(() => ![undefined, pid].includes(gpuPid()));
});

test("a worker that loses its context is replaced, and an item that kills every worker is an error", async () => {
  const single = await createPool({ gpus: 1, cpuThreads: 0 });
  const [{ pid }] = single.stats().workers;
  const { value } = await single.map(MODULE, [{ losing: pid }]).next();
  expect([value === pid, isRunning(pid), isRunning(value)]).toEqual([false, false, true]);
  const spinning = single
    .map(MODULE, ["spin"])
    .next()
    .catch((error) => error);
  await single.dispose();
  expect(await spinning).toBeInstanceOf(DisposedError);
  expect(isRunning(value)).toBe(false);
  await expect(pool.map(MODULE, ["die"]).next()).rejects.toThrow(WorkerError);
});

test("a parent that is killed leaves no process, and one that is done ends by itself", async () => {
  const start = `import { createPool } from "brooklet/parallel"; const pool = await createPool({ gpus: 1, cpuThreads: CPU });`;
  const script = `${start.replace("CPU", 0)} pool.map("${MODULE}", ["spin"]).next(); setTimeout(() => console.log(pool.stats().workers[0].pid), 300);`;
  const parent = spawn(process.execPath, ["--input-type=module", "--eval", script], {
    env: { ...process.env, FORCE_COLOR: "0" },
  });
  const pid = Number(await once(parent.stdout, "data"));
  expect(isRunning(pid)).toBe(true);
  parent.kill("SIGKILL");
  await until(() => !isRunning(pid));
  expect(await runModule(start.replace("CPU", 1))).toEqual({ status: 0, stdout: "", stderr: "" });
  await expect(createPool({ gpus: 0, cpuThreads: 0 })).rejects.toThrow(/from 1 to/);
});

test("brooklet run --pool gives what one device does", async () => {
  const files = {
    "k.br": '#include "n.h"\nkernel void k(out int2 r<>) { r = N * instance().xy; }',
    "n.h": "#define N 3",
  };
  const [alone, shared] = await Promise.all(
    ["--backend cpu", "--pool"].map((flag) => succeeds(`run k.br r=r.npy --shape 300,200 ${flag}`, files)),
  );
  expect(shared.read("r.npy").equals(alone.read("r.npy"))).toBe(true);
  expect(shared.stdout).toMatch(/^worker: \d+ elements on webgl2/);
});

test("a map over many workers prints no warning, and can be aborted", async () => {
  const script = `import { createPool } from "brooklet/parallel";
    const [pool, stop] = [await createPool({ gpus: 0, cpuThreads: 6 }), new AbortController()];
    const results = pool.map("${MODULE}", [0, ...Array(12).fill("spin")], { signal: stop.signal });
    await results.next();
    stop.abort("enough");
    await results.next().catch(console.log);
    await pool.dispose();`;
  expect(await runModule(script)).toEqual({ status: 0, stdout: "enough\n", stderr: "" });
});
