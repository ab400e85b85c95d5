import { CheckError, DisposedError, LimitError, ShapeError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded } from "../support/check.ts";
import { failing, installFaults } from "../support/faults.ts";
import { group } from "../support/harness.ts";

const test = group("read()", ["core"]);

const PLUS = "kernel void plus(float a, float x<>, out float r<>) { r = x + a; }";
const DTYPES = ["float32", "float16", "float64", "int32", "uint32", "int16", "uint16", "uint8"];

test("many at once give their own numbers, in every dtype and into a view", async (gpu) => {
  const random = seeded(7);
  const reads = range(24, async (i) => {
    const dtype = DTYPES[i % DTYPES.length];
    const host = range(random.int(1, [5, 3000, 70_000][i % 3]), (k) => (k + i) % 251);
    const stream = gpu.stream(host, null, dtype);
    const around = new (gpu.zeros([0], dtype).readSync().constructor)(host.length + 2).fill(9);
    const pending = [stream.read(), stream.read(around.subarray(1, -1))];
    stream.dispose();
    same((await Promise.all(pending))[0], host, dtype);
    same(around, [9, ...host, 9], dtype);
  });
  await Promise.all(reads);
});

test("it gives the numbers of its own moment, whatever is written before it ends", async (gpu) => {
  const table = gpu.zeros([2 ** 16]);
  const reads = range(3, (i) => {
    table.domain(4, 8).write([i, i, i, i]);
    return table.read();
  });
  table.write(gpu.ones([2 ** 16]));
  for (const [i, values] of (await Promise.all(reads)).entries()) same(values.subarray(3, 9), [0, i, i, i, i, 0]);
});

test("a failed check rejects every read of the data, and leaves the target alone", async (gpu) => {
  const x = gpu.stream([1, -2]);
  const [bad, good] = [0, -5].map((least) => x.assert(x.gt(least), "too low").compute());
  const into = Float32Array.of(7, 7);
  await Promise.all(range(2, () => failure(() => bad.read(into), CheckError, /too low/)));
  same(into, [7, 7]);
  for (const values of await Promise.all([good.read(), good.read(), good.readSync()])) same(values, [1, -2]);
});

test("it rejects if its target is taken away, or its device disposed, while it waits", async (_, open) => {
  const gpu = await open();
  const [x, into] = [gpu.stream([1, 2]), new Float32Array(2)];
  await x.read();
  const robbed = x.read(into);
  structuredClone(into, { transfer: [into.buffer] });
  await failure(() => robbed, ShapeError, /array to read into/);
  const pending = x.read();
  gpu.dispose();
  await failure(() => pending, DisposedError, /device has been disposed/);
});

for (const fate of ["drop", "reject"]) {
  test(`a ${fate} before a pending read fails all that builds on it, and no older data`, async (_, open) => {
    await installFaults(open);
    const gpu = await open();
    const { plus } = gpu.compile(PLUS);
    const old = plus(1, [1, 2]);
    same(await old.read(), [2, 3]);
    for (const first of ["read", "readSync"]) {
      const lost = await failing(
        () => fate,
        () => plus(1, old),
      );
      const settle = (stream, how = "read") => (async () => [...(await stream[how]())])().catch((error) => error);
      const pending = settle(lost);
      const later = plus(1, lost);
      const [early, ...outcomes] = await Promise.all([settle(old), pending, settle(later, first), settle(lost, first)]);
      same(early, [2, 3]);
      if (gpu.backend === "cpu") assert.deepEqual(outcomes.flat(), [3, 4, 4, 5, 3, 4]);
      else for (const outcome of [...outcomes, await settle(later)]) assert.instanceOf(outcome, LimitError);
      same(await plus(1, old).read(), [3, 4]);
    }
    gpu.dispose();
  });
}

// llvmpipe may not wait for a draw into a pooled texture that an earlier draw has only sampled.
test("a result in a reused texture is not read before it is drawn", async (gpu) => {
  const { slowly } = gpu.compile(`kernel void slowly(float x<>, float value, out float r<>) {
    float s = x;
    ${"s = x + 1.0 / (1.0 + s * s);".repeat(40)}
    r = s > 9.0 ? 0.0 : value;
  }`);
  const random = seeded(3);
  for (let round = 1; round <= 40; round++) {
    const zeros = new Float32Array(round % 4 === 0 ? 70_000 : 16_000);
    const streams = range(4, () => gpu.stream(zeros));
    for (let step = random.int(2, 4); step > 0; step--) {
      const input = streams.shift();
      streams.push(slowly(input, step === 1 ? round : -1).compute());
      input.dispose();
    }
    const values = round % 8 === 0 ? streams[3].readSync() : await streams[3].read();
    assert.deepEqual([...new Set(values)], [round]);
    for (const stream of streams) stream.dispose();
  }
});
