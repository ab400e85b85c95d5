import { createDevice, DeviceLostError } from "brooklet";
import { describe, expect, test } from "vitest";
import { failure, range, same } from "../support/check.ts";
import { group, runner } from "../support/harness.ts";
import { loseContext } from "../support/lose-context.js";

const SOURCE = "kernel void twice(float x<>, out float r<>) { r = 2 * x; }";

/** Each is given a device whose context has just been lost, a kernel, and two streams that were whole before. */
const USES = {
  "a read of a finished stream": ({ small }) => small.read(),
  "a large read": ({ large }) => large.readSync(),
  "a new call": ({ twice, small }) => twice(small).readSync(),
  "a long chain of calls": ({ twice, small }) =>
    range(200)
      .reduce((x) => twice(x, x), small)
      .read(),
  "a new kernel": ({ gpu, small }) => gpu.compile(SOURCE.replace("2", "3")).twice(small).read(),
  "a routine that is probed first": ({ small }) => small.tanh().read(),
  "an upload": ({ gpu }) => gpu.stream(new Int32Array(999)).read(),
  "finish()": ({ gpu }) => gpu.finish(),
};

describe.each(["webgl2", "webgl1"])("after a lost %s context", (backend) => {
  async function lose() {
    const gpu = await createDevice({ backend });
    const { twice } = gpu.compile(SOURCE);
    const [small, large] = [twice([1, 2]), gpu.ones([100_000]).compute()];
    same(small, [2, 4]);
    loseContext();
    return { gpu, twice, small, large };
  }

  test.each(Object.keys(USES))("%s is a DeviceLostError, and so is all that follows", async (first) => {
    const state = await lose();
    for (const use of [USES[first], ...Object.values(USES)])
      await failure(() => use(state), DeviceLostError, /context was lost/);
    expect(await state.gpu.lost).toBeInstanceOf(DeviceLostError);
    state.gpu.dispose();
  });

  test("gpu.lost resolves though nothing uses the device, and a new one works", async () => {
    const { gpu } = await lose();
    expect(await gpu.lost).toBeInstanceOf(DeviceLostError);
    gpu.dispose();
    using fresh = await createDevice({ backend });
    same(fresh.compile(SOURCE).twice([21]), [42]);
  });
});

test("in the suite, a lost context fails one case, and the next gets a new device", async () => {
  const add = group("loss");
  const double = (gpu) => same(gpu.compile(SOURCE).twice([1, 2]), [2, 4]);
  add("loses", (gpu) => {
    loseContext();
    double(gpu);
  });
  add("follows", double);
  const run = runner("webgl2");
  await failure(() => run("loss: loses"), DeviceLostError, /context was lost/);
  await run("loss: follows");
});
