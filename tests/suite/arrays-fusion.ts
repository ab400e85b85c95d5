import { assert } from "chai";
import { range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";
import * as plain from "./arrays-reference.ts";

const fusion = group("arrays, fused");

/** By how much `work` raises one of the device's counters. */
function rise(gpu, counter, work) {
  const before = gpu.stats()[counter];
  work();
  return gpu.stats()[counter] - before;
}

fusion("a chain with shifts and broadcasts is one draw, and new constants compile nothing", ["core"], (gpu) => {
  const x = gpu.stream(range(6), [2, 3]);
  const y = gpu.stream([1, 2, 3]);
  const run = (a) => {
    const chain = x.mul(a).add(y).roll(a, 1).sub(x).abs().maximum(a).neg().add(1).square().transpose();
    const at = (row, column) => {
      const from = (column + 30 - a) % 3;
      return (1 - Math.max(Math.abs((3 * row + from) * a + from + 1 - (3 * row + column)), a)) ** 2;
    };
    same(
      chain,
      range(6, (i) => at(i % 2, i >> 1)),
    );
  };
  run(1);
  for (const a of [0, 2, 7]) {
    const compiles = rise(gpu, "compiles", () =>
      assert.equal(
        1,
        rise(gpu, "draws", () => run(a)),
      ),
    );
    assert.equal(compiles, 0);
  }
});

fusion("an expression goes into the reduction or kernel that uses it", ["slow"], async (_, open) => {
  const [n, k, d] = [1500, 8, 64];
  const gpu = await open({ maxBytes: 4 * n * d * 1.9 });
  const random = seeded(2);
  const [points, centres] = [n, k].map((rows) => range(rows, () => range(d, () => random.int(0, 9))));
  const [x, c] = [points, centres].map((rows) => gpu.stream(rows));
  same(x.mul(x).sum(), [plain.COMBINE.sum(points.flat().map((v) => v * v))]);
  const distance = (p, q) => plain.COMBINE.sum(p.map((v, i) => (v - q[i]) ** 2));
  const nearest = points.map((p) => plain.COMBINE.argmin(centres.map((q) => distance(p, q))));
  same(x.expandDims(1).sub(c).square().sum(-1).argmin(1), nearest);

  // A chain that is too long is cut before the broadcast, where it is small.
  let far = c;
  for (let i = 0; i < 78; i++) far = far.add(i % 2 ? 1 : -1);
  same(x.expandDims(1).sub(far).square().sum(-1).argmin(1), nearest);

  const { twice } = gpu.compile("kernel void twice(float2 p<>, out float r<>) { r = 2 * p.x + p.y; }");
  const row = c.take(0, 0).add(1).reshape([-1, 2]);
  const expected = range(d / 2, (i) => 2 * centres[0][2 * i] + centres[0][2 * i + 1] + 3);
  assert.equal(
    rise(gpu, "draws", () => same(twice(row), expected)),
    1,
  );
  gpu.dispose();
});

fusion("shared values and many streams stay within the device's limits", (gpu) => {
  let cells = range(16, (i) => i % 5);
  let x = gpu.stream(Int32Array.from(cells));
  const draws = rise(gpu, "draws", () => {
    for (let step = 0; step < 60; step++) {
      x = x.roll(1).add(x.roll(-1)).sub(x);
      cells = cells.map((cell, i, all) => (all.at(i - 1) + all[(i + 1) % 16] - cell) | 0);
    }
    same(x, cells);
  });
  assert.isAtMost(draws, 60);

  // Each term is stored after the total was made, which then reads more streams than it did.
  const one = gpu.stream([1]);
  const terms = range(40, (i) => one.mul(i));
  const total = terms.reduce((sum, term) => sum.add(term));
  for (const [i, term] of terms.entries()) same(term, [i]);
  same(total, [780]);
  same(
    terms.reduce((sum, term) => sum.add(term)),
    [780],
  );
});

fusion("a long loop with no read stays in flat memory", ["slow"], async (_, open) => {
  const gpu = await open({ maxBytes: 2 ** 18 });
  const x = gpu.stream(Int32Array.from(range(256)));
  let [factor, offset] = [1, 0];
  const steps = gpu.backend === "cpu" ? 100_000 : 4000;
  for (let step = 0; step < steps; step++) {
    x.write(x.mul(5).add(step));
    [factor, offset] = [Math.imul(factor, 5), (Math.imul(offset, 5) + step) | 0];
  }
  same(
    x,
    range(256, (i) => (Math.imul(i, factor) + offset) | 0),
  );
  // The weakest WebGL1 device has uniforms for about ten of these steps.
  assert.isBelow(gpu.stats().draws, steps * (gpu.backend === "webgl1" ? 0.12 : 0.05));
  assert.isBelow(gpu.stats().compiles, 10);
  gpu.dispose();
});

fusion(
  "temporaries keep no result, host operand or disposed stream on the device",
  ["core-webgl2"],
  async (_, open) => {
    const gpu = await open({ maxBytes: 2 ** 18 });
    const total = gpu.zeros([1024]);
    const ones = new Float32Array(1024).fill(1);
    for (let step = 0; step < 50; step++) {
      const rows = gpu.stream(new Float32Array(2048).fill(step), [2, 1024]);
      total.write(total.add(rows.mul(ones).sum(0)));
      same(total.slice(0, 1), [step * (step + 1)]);
      rows.dispose();
    }
    const { next } = gpu.compile("kernel void next(float x<>, out float r<>) { r = x + 1; }");
    for (let step = 0; step < 50; step++) total.write(next(total));
    for (let step = 0; step < 50; step++) same(total.max(), [49 * 50 + 50]);
    gpu.dispose();
  },
);

const BINARY = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  minimum: Math.min,
  maximum: Math.max,
};

/** Each gives the next `[stream, reference]`. Numbers stay small and whole, so that results are exact. */
const STEPS = [
  (s, x, { random, leaf }) => {
    const name = random.pick(Object.keys(BINARY));
    const [t, y] = leaf(x.shape.slice(random.int(0, 1)).map((size) => random.pick([size, size, 1])));
    return [t[name](s), plain.zip(BINARY[name], y, x)];
  },
  (s, x, { random }) => {
    const n = random.int(-3, 3);
    return [s.gt(n).where(s.rsub(n), s.mul(2)), plain.zip((v) => (v > n ? n - v : 2 * v), x)];
  },
  (s, x, { random, axis }) => {
    const shift = random.int(-9, 9);
    const moved = plain.along(x, axis, (items) => plain.rolled(items, shift));
    return [s.roll(shift, axis).sub(s), plain.zip(BINARY.sub, moved, x)];
  },
  (s, x, { random, axis, only }) => {
    const [start, step] = [random.int(0, x.shape[axis] - 1), random.pick([1, 1, -1, 2, -2])];
    const part = plain.along(x, axis, (items) => plain.sliced(items, start, null, step));
    return [s.slice(only(start, null), null, only(step, 1)), part];
  },
  (s, x, { random, axis, only }) => {
    const mode = random.pick(["constant", "edge", "reflect", "symmetric", "wrap"]);
    const pair = [random.int(0, 5), random.int(0, 5)];
    return [
      s.pad(only(pair, [0, 0]), mode, mode === "constant" ? 4 : undefined),
      plain.along(x, axis, (items) => plain.padded(items, ...pair, mode), 4),
    ];
  },
  (s, x, { random, axis }) => {
    const picks = range(random.int(1, 6), () => random.int(-9, 9));
    return [s.take(picks, axis, { mode: "clip" }), plain.along(x, axis, (items) => plain.taken(items, picks))];
  },
  (s, x, { random, axis, leaf }) => {
    const [t, y] = leaf(x.shape.with(axis, random.int(0, 3)));
    return random() < 0.5
      ? [s.concatenate(t, axis), plain.concatenate(x, y, axis)]
      : [t.concatenate(s, axis), plain.concatenate(y, x, axis)];
  },
  (s, x, { axis }) => {
    const axes = [...range(x.shape.length).toSpliced(axis, 1), axis].reverse();
    return [s.transpose(axes), plain.transpose(x, axes)];
  },
  (s, x, { axis }) => {
    const shape = [sizeOf(x.shape.slice(axis)), ...x.shape.slice(0, axis)];
    return [s.reshape(shape), { ...x, shape }];
  },
  (s, x, { random, axis }) => {
    const name = random.pick(["sum", "min", "max", "argmax"]);
    const folded = { ...plain.reduce(x, [axis], plain.COMBINE[name]), shape: x.shape.with(axis, 1) };
    return [s.sub(s[name](axis, true)), plain.zip(BINARY.sub, x, folded)];
  },
];

/** Checks a random expression. Unless it `isFused`, each step is read, which stores it. */
function trial(gpu, seed, isFused, shape) {
  const random = seeded(seed);
  const Type = random.pick([Float32Array, Int32Array]);
  const leaf = (sizes) => {
    const x = plain.tabulate(sizes, () => random.int(-9, 9));
    return [gpu.stream(Type.from(x.data), sizes), x];
  };
  let [stream, x] = leaf(shape ?? range(random.int(1, 3), () => random.int(1, 7)));
  for (let step = 0; step < (shape ? 3 : 6); step++) {
    const axis = random.int(0, x.shape.length - 1);
    const only = (value, others) => x.shape.map((_, i) => (i === axis ? value : others));
    [stream, x] = random.pick(STEPS)(stream, x, { random, leaf, axis, only });
    assert.deepEqual(stream.shape, x.shape, `seed ${seed}`);
    if (!isFused) same(stream, x.data, `seed ${seed}, step ${step}`);
  }
  if (seed % 3 === 0) same(stream.sum(0), plain.reduce(x, [0], plain.COMBINE.sum).data, `seed ${seed}, sum`);
  same(stream, x.data, `seed ${seed}`);
}

fusion("random expressions agree with plain loops, fused and not", ["slow"], (gpu) => {
  const [fused, apart] = gpu.backend === "cpu" ? [120, 20] : [4, 1];
  for (const seed of range(fused)) gpu.scope(() => trial(gpu, seed, true));
  for (const seed of range(apart)) gpu.scope(() => trial(gpu, seed + 1, false));
  // Large enough for the programs that are tuned to whole texels and to padded rows.
  for (const columns of [160, 157]) gpu.scope(() => trial(gpu, columns, true, [110, columns]));
});
