import { CheckError, DisposedError, LimitError, TYPED_ARRAYS } from "brooklet";
import { bfs, fromEdges } from "brooklet/graph";
import { assert } from "chai";
import { close, failure, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const MB = 2 ** 20;

const loops = group("long runs");

const heat = (s) => s.roll(1, 0).add(s.roll(-1, 0)).add(s.roll(1, 1)).add(s.roll(-1, 1)).mul(0.25);

/** What `work` adds to the device's counts. */
async function costOf(gpu, work) {
  const before = gpu.stats();
  await work();
  const after = gpu.stats();
  return { draws: after.draws - before.draws, compiles: after.compiles - before.compiles };
}

for (const yields of [true, false]) {
  loops(`a stencil that ${yields ? "yields" : "never yields"} keeps no history`, ["core-webgl2"], async (_, open) => {
    // The loop stores about 300 steps, which is more than fits.
    const gpu = await open({ maxBytes: yields ? 48 * MB : 2 * MB });
    const side = yields ? 256 : 64;
    let s = gpu.ones([side, side]).compute();
    const first = heat(s);
    for (let step = 0; step < 600; step++) {
      if (step < 300) s.write(heat(s));
      else s = heat(s);
      if (yields && step % 4 === 0) await gpu.finish();
    }
    for (const stream of [s, first]) same(stream, Array(side * side).fill(1));
    gpu.dispose();
  });
}

/** Gives a step of Adam towards 3, whose expressions pass through `finish`. */
function adam(gpu, finish = (stream) => stream) {
  const [p, m, v] = range(3, () => gpu.zeros([1024]));
  const { slope } = gpu.compile("kernel void slope(float x<>, out float r<>) { r = 2 * (x - 3); }");
  const step = () => {
    const g = slope(p);
    m.write(finish(m.mul(0.9).add(g.mul(0.1))));
    v.write(finish(v.mul(0.99).add(g.mul(g).mul(0.01))));
    p.write(finish(p.sub(m.mul(0.05).div(v.sqrt().add(1e-8)))));
  };
  return { p, step };
}

function adamOnHost(steps) {
  let [p, m, v] = [0, 0, 0];
  for (const _ of range(steps)) {
    const g = 2 * (p - 3);
    [m, v] = [0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g];
    p -= (0.05 * m) / (Math.sqrt(v) + 1e-8);
  }
  return Array(1024).fill(p);
}

loops("a training loop with no scope downloads nothing", ["core-webgl2"], async (_, open) => {
  using gpu = await open();
  const { p, step } = adam(gpu);
  for (const _ of range(200)) step();
  assert.equal(gpu.stats().downloadedBytes, 0);
  close(p, adamOnHost(200), 1e-4);
});

loops("several writes a step cost what they would if each were computed", async (_, open) => {
  const costs = [];
  for (const finish of [undefined, (stream) => stream.compute()]) {
    using gpu = await open();
    const { p, step } = adam(gpu, finish);
    costs.push(await costOf(gpu, () => range(20, () => gpu.scope(step)) && gpu.finish()));
    close(p, adamOnHost(20), 1e-4);
  }
  assert.deepEqual(costs, Array(2).fill({ draws: 80, compiles: 4 }));
});

loops("finish() does the writes so far", async (_, open) => {
  using gpu = await open();
  const streams = range(3, () => gpu.zeros([4]));
  for (const i of range(10)) streams[i < 7 ? 0 : i - 7].write(streams[0].add(1));
  await gpu.finish();
  const read = () => streams.map((stream) => stream.readSync()[0]);
  assert.include(await costOf(gpu, read), { draws: 0 });
  assert.deepEqual(read(), [8, 9, 9]);
});

loops("a write that is too large to store fails no other", async (_, open) => {
  using gpu = await open({ maxBytes: MB });
  const [large, small] = [gpu.ones([MB]), gpu.stream([1, 2])];
  large.write(large.mul(2));
  small.write(small.add(1));
  large.write(large.mul(2));
  same(large.slice(0, 2).add(small), [6, 7]);
  await failure(() => large.read(), LimitError, /cannot allocate 4 MB/);
});

const rows = group("writes in place");

rows("filling a table row by row makes no copy of it", ["core"], async (_, open) => {
  const [height, width] = [800, 256];
  const source = "kernel void next(int i, float t[][], out float r<>) { r = t[i - 1][indexof(r).x] + 1; }";
  const ways = [
    (table, i) => table.domain(i, i + 1).write(Array(width).fill(i)),
    (table, i) =>
      table.domain(i, i + 1).write(
        table
          .domain(i - 1, i)
          .mul(1)
          .add(1),
      ),
    (table, i, next) => next(i, table, table.domain(i, i + 1)),
  ];
  for (const fill of ways) {
    // A second table would not fit.
    using gpu = await open({ maxBytes: 1.5 * MB });
    const { next } = gpu.compile(source);
    const table = gpu.zeros([height, width]);
    ways[0](table, 0);
    for (let i = 1; i < 20; i++) gpu.scope(() => fill(table, i, next));
    same(
      table,
      range(height * width, (i) => (i < 20 * width ? Math.floor(i / width) : 0)),
    );
  }
});

rows("random small boxes are written as plain loops do, and no earlier holder sees it", ["core"], (gpu) => {
  const random = seeded(15);
  const kinds = [
    ["float32", [40_003]],
    ["int32", [301, 131]],
    ["uint8", [3, 129, 101]],
    ["float64", [1, 3000, 11]],
    ["bool", [70_001]],
    ["int16", [256, 128]],
    ["float16", [257, 130]],
  ];
  for (const [dtype, shape] of kinds) {
    const number = () =>
      dtype === "bool" ? random.int(0, 1) : dtype === "int32" ? -random.int(0, 2 ** 31) : random.int(0, 255);
    const host = TYPED_ARRAYS[dtype].from(range(sizeOf(shape), number));
    const stream = gpu.stream(host, shape, dtype);
    const holders = [];
    for (const round of range(12)) {
      const sizes = shape.map((size, axis) =>
        random.int(1, axis < shape.length - 1 ? Math.min(size, 2) : Math.min(size, 3000)),
      );
      const start = shape.map((size, axis) => (round === 0 ? size - sizes[axis] : random.int(0, size - sizes[axis])));
      const part = range(sizeOf(sizes), number);
      if (round === 4) holders.push([stream.reshape(shape), host.slice()]);
      if (round === 8) holders.push([stream.flip(0).flip(0), host.slice()]);
      stream
        .domain(
          start,
          start.map((first, axis) => first + sizes[axis]),
        )
        .write(part);
      for (const [i, value] of part.entries()) {
        const index = (axis) => start[axis] + (Math.floor(i / sizeOf(sizes.slice(axis + 1))) % sizes[axis]);
        host[shape.reduce((flat, size, axis) => flat * size + index(axis), 0)] = value;
      }
    }
    for (const [holder, expected] of [[stream, host], ...holders]) {
      same(holder, expected, dtype);
      holder.dispose();
    }
  }
});

rows("a pending read, and a checked copy, keep the old numbers; a failed check goes with the new", async (gpu) => {
  const table = gpu.zeros([200, 256]);
  const pending = table.read();
  table.domain(0, 1).write(gpu.ones([1, 256]));
  const checked = table.assert(gpu.ones([1]).eq(1), "never");
  checked.domain(1, 2).write(gpu.ones([1, 256]));
  table.domain(2, 3).write(gpu.ones([1, 256]));
  const sums = (values) => range(3, (row) => values[256 * row]);
  assert.deepEqual([await pending, checked.readSync(), table.readSync()].map(sums), [
    [0, 0, 0],
    [1, 1, 0],
    [1, 0, 1],
  ]);
  table.domain(3, 4).write(gpu.ones([1, 256]).assert(gpu.ones([1]).eq(0), "a bad row"));
  table.domain(4, 5).write(gpu.ones([1, 256]));
  await failure(() => table.read(), CheckError, /a bad row/);
});

const scopes = group("a scope with a promise");

scopes("it waits for the promise, and keeps what that gives", async (_, open) => {
  using gpu = await open();
  const g = fromEdges(gpu, [
    [0, 1],
    [1, 2],
  ]);
  same((await gpu.scope(() => bfs(g, 0))).distances, [0, 1, 2]);
  let temporary;
  const { kept } = await gpu.scope(async () => {
    temporary = gpu.stream([1, 2]);
    const kept = gpu.stream([3, 4]);
    await gpu.finish();
    kept.write(await temporary.read());
    return { kept };
  });
  same(kept, [1, 2]);
  await failure(() => temporary.read(), DisposedError, /end of a scope/);
  const failing = async () => {
    temporary = gpu.zeros([9]);
    await gpu.finish();
    throw new RangeError("the user's own");
  };
  await failure(() => gpu.scope(failing), RangeError, /the user's own/);
  await failure(() => temporary.read(), DisposedError, /end of a scope/);
});

scopes("it does not wait for a read, and an error says why it did not wait for other work", async (_, open) => {
  using gpu = await open();
  const total = gpu.scope(() => gpu.ones([1000]).compute().sum().item());
  assert.isBelow(gpu.stats().liveBytes, 4000);
  assert.equal(await total, 1000);
  const later = async (stream) => (await gpu.finish()) ?? stream.read();
  const { inner } = gpu.scope(() => ({ inner: later(gpu.zeros([2])) }));
  await failure(() => inner, DisposedError, /waits for a promise only if/);
});

scopes("many that wait at once do not use up the memory", ["core-webgl2"], async (_, open) => {
  using gpu = await open({ maxBytes: 4 * MB });
  const { plus } = gpu.compile("kernel void plus(float a, float x<>, out float r<>) { r = x + a; }");
  const x = gpu.zeros([2 ** 16]);
  const ends = range(24, (i) =>
    gpu.scope(() => {
      const y = plus(i, x);
      return Promise.all([y.min().item(), y.max().item()]);
    }),
  );
  assert.deepEqual(
    await Promise.all(ends),
    range(24, (i) => [i, i]),
  );
});
