// One round of mixed work, with every result checked. It frees little by hand, as most programs do.
import { CheckError, createDevice } from "brooklet";
import { sort } from "brooklet/algorithms";
import { bfs, grid } from "brooklet/graph";
import { matmul } from "brooklet/linalg";
import { close, failure, range, same, seeded } from "../support/check.ts";

const STEP = "kernel void step(float x<>, out float r<>) { r = x + 1; }";
const heat = (s) => s.roll(1, 0).add(s.roll(-1, 0)).add(s.roll(1, 1)).add(s.roll(-1, 1)).mul(0.25);

const JOBS = {
  async "a stencil that lives as long as the device"({ state }) {
    for (const _ of range(20)) state.field.write(heat(state.field));
    for (const _ of range(20)) state.field = heat(state.field);
    same(await state.field.domain([7, 7], [8, 8]).read(), [1]);
  },
  "small calls with no wait"({ gpu, step }) {
    const x = gpu.zeros([64]);
    for (const _ of range(2000)) step(x, x);
    same(x, Array(64).fill(2000));
  },
  async "a kernel that is compiled and dropped"({ gpu, round }) {
    const { k } = gpu.compile(`kernel void k(int x<>, out int r<>) { r = x + ${round}; }`);
    same(await k([1]).read(), [round + 1]);
  },
  async "a stream of a new size"({ gpu, step, random }) {
    const length = random.int(1, 500_000);
    same(
      [
        await step(gpu.stream(new Float32Array(length)))
          .sum()
          .item(),
      ],
      [length],
    );
  },
  async "a training loop with no scope"({ gpu }) {
    const [p, m] = [gpu.zeros([4096]), gpu.zeros([4096])];
    for (const _ of range(60)) {
      m.write(m.mul(0.5).add(p.sub(3)));
      p.write(p.sub(m.mul(0.3)));
    }
    close(await p.read(), Array(4096).fill(3), 1e-4);
  },
  "a table that is filled by rows"({ gpu }) {
    const table = gpu.zeros([200, 256]);
    for (const i of range(200)) table.domain(i, i + 1).write(new Float32Array(256).fill(i));
    same(table.sum(), [(256 * 199 * 200) / 2]);
  },
  async "the libraries, in a scope"({ gpu, random }) {
    const keys = Float32Array.from(range(5000, random));
    same(await gpu.scope(() => sort(gpu.stream(keys)).read()), keys.toSorted());
    same(
      [
        await gpu.scope(() =>
          matmul(gpu.ones([64, 64]), gpu.ones([64, 64]))
            .max()
            .item(),
        ),
      ],
      [64],
    );
    const { distances } = await gpu.scope(() => bfs(grid(gpu, 8, 8), 0));
    same(distances.max(), [14]);
  },
  "a check that fails": ({ gpu }) =>
    failure(
      () =>
        gpu
          .ones([9])
          .take(gpu.stream(Int32Array.of(9)))
          .read(),
      CheckError,
      /out of range/,
    ),
};

/** Gives a function that works for some seconds, and then gives the device's counts. */
export async function startWorkload() {
  const gpu = await createDevice({ backend: "webgl2" });
  const context = { gpu, ...gpu.compile(STEP), state: { field: gpu.ones([512, 512]) }, random: seeded(15), round: 0 };
  return async (seconds) => {
    for (const end = Date.now() + 1000 * seconds; Date.now() < end; context.round++)
      for (const job of Object.values(JOBS)) await job(context);
    return { renderer: gpu.info.renderer, rounds: context.round, ...gpu.stats() };
  };
}

Object.assign(globalThis, { startWorkload });
