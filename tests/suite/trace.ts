import { ArgumentError, t } from "brooklet";
import { scan } from "brooklet/algorithms";
import { assert } from "chai";
import { clamp, close, failure, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("trace");

test("a kernel needs no declarations, and is traced once for each kind of arguments", (gpu) => {
  let runs = 0;
  const saxpy = gpu.trace((a, x, y) => {
    runs++;
    return x.mul(a).add(y);
  });
  const x = gpu.stream([1, 2, 3, 4, 5, 6], [2, 3]);
  const r = saxpy(2, x, x);
  same(r, [3, 6, 9, 12, 15, 18]);
  assert.deepEqual(r.shape, [2, 3]);
  const { compiles } = gpu.stats();
  same(saxpy(0.5, x, x), [1.5, 3, 4.5, 6, 7.5, 9]);
  assert.equal(gpu.stats().compiles, compiles);
  same(saxpy(-1, [1, 2], new Float32Array([10, 20])), [9, 18]);
  assert.equal(runs, 1);
  same(saxpy(x, x, 1), [2, 5, 10, 17, 26, 37]);
  assert.equal(runs, 2);
});

test("a number takes the type of what it meets", async (gpu) => {
  const scale = gpu.trace((x, a) => x.mul(a.add(1)));
  const cases = [
    [Int32Array.of(821892087), 1, "int32", 1643784174],
    [Int32Array.of(3), 0.5, "float32", 4.5],
    [Int32Array.of(3), 2 ** 24, "int32", 3 * (2 ** 24 + 1)],
    [Uint32Array.of(1), 2 ** 32 - 2, "uint32", 2 ** 32 - 1],
    [Uint8Array.of(200), -3, "int32", -400],
  ];
  await withDoubles(gpu, () => same(scale(Float64Array.of(3), 0.1), [3 * 1.1]));
  for (const [x, a, dtype, wanted] of cases) {
    const r = scale(x, a);
    assert.equal(r.dtype, dtype);
    same(r, [wanted], dtype);
  }
  const both = gpu.trace((i, x, n) => [i.add(n), x.add(n), i.div(2), i.quotient(2)]);
  same(
    both(Int32Array.of(-7), [0.5], 3).map((r) => r.readSync()[0]),
    [-4, 3.5, -3.5, -3],
  );
});

test("outputs may be left off, passed or shaped, and lazy inputs fuse", (gpu) => {
  const split = gpu.trace([undefined], (x) => [x.floor(), t.int(x.sign()), x.gt(0), t.fixed(x), t.half(x)]);
  const target = gpu.zeros([2], "int32");
  const results = split([-1.5, 0.25], undefined, target);
  assert.equal(results[1], target);
  assert.deepEqual(
    results.map((r) => [r.dtype, ...r.readSync()]),
    [
      ["float32", -2, 0],
      ["int32", -1, 1],
      ["bool", 0, 1],
      ["uint8", 0, 64],
      ["float16", -1.5, 0.25],
    ],
  );
  const place = gpu.trace(() => [t.position().y.mul(t.shape().x).add(t.position().x)]);
  same(place.over([3, 5])()[0], range(15));

  const twice = gpu.trace((x) => x.mul(2));
  const x = gpu.stream([1, 2]);
  same(twice(x, x), [2, 4]);
  same(x, [2, 4]);
  const lazy = gpu.arange(4).mul(3).add(1);
  const { draws } = gpu.stats();
  same(twice(lazy), [2, 8, 14, 20]);
  assert.equal(gpu.stats().draws, draws + 1);
});

test("a rest or default parameter is an input, never an output", (gpu) => {
  const y = gpu.stream([10, 20]);
  same(gpu.trace((first, ...rest) => rest.reduce((a, b) => a.add(b), first))([1, 2], y, y, 1), [22, 43]);
  const shift = gpu.trace((x, by = 100) => x.add(by));
  same(shift([1, 2]), [101, 102]);
  same(shift([1, 2], y), [11, 22]);
  same(y, [10, 20]);
});

test("an argument that only gives the shape is not overwritten if a minifier drops its parameter", async (gpu) => {
  const [x, y] = [gpu.stream([1, 2]), gpu.stream([10, 20])];
  const twice = (x) => x.mul(2);
  for (const kernel of [gpu.trace(twice), gpu.trace((x, _ = 0) => twice(x))])
    await failure(() => kernel(3, y), ArgumentError, /outputs or unread inputs; declare/);
  await failure(() => gpu.trace([t.float], (x, _) => twice(x)), ArgumentError, /needs 2 types, but is given 1/);
  same(gpu.trace([undefined, undefined], twice)(x, y), [2, 4]);
  same(y, [10, 20]);
});

test("a stream can be read in place, gathered and captured", (gpu) => {
  const [height, width] = [5, 7];
  const image = range(height * width, (i) => (i * i) % 31);
  const weights = gpu.stream([1, 2, 3]);
  const blur = gpu.trace((g) => {
    const { x, y } = t.position();
    const taps = [-1, 0, 1].map((d) => g.at(y.add(d), x.sub(d)).mul(t.stream(weights).at(d + 1)));
    return taps
      .reduce((sum, tap) => sum.add(tap))
      .sub(g)
      .add(g.at(t.shape(g).xy.sub(1)));
  });
  const at = (y, x) => image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
  const wanted = (w) =>
    image.map((own, i) => {
      const [y, x] = [Math.floor(i / width), i % width];
      return w[0] * at(y - 1, x + 1) + w[1] * own + w[2] * at(y + 1, x - 1) - own + image.at(-1);
    });
  const g = gpu.stream(image, [height, width]);
  same(blur(g), wanted([1, 2, 3]));
  weights.write([5, 0, -1]);
  same(blur(g), wanted([5, 0, -1]));
});

test("declared vectors have swizzles", (gpu) => {
  const move = gpu.trace([t.float3, t.float3, t.fixed, undefined], (p, by, shade, flips) => {
    const v = t.var(p.add(by));
    const before = v.get();
    v.set("zx", t.float2(v.y, shade));
    return [t.float4(flips.select(v.bgr, v), before.x), p.cross(by).dot(1), p.gt(by).any()];
  });
  const [moved, turned, isAhead] = move([1, 2, 3, 0, 0, 0], [1, 0, 5], Uint8Array.of(255, 0), true);
  assert.deepEqual(moved.shape, [2, 4]);
  same(moved, [2, 2, 1, 2, 0, 0, 0, 1]);
  same(turned, [10 - 2 - 2, 0]);
  same(isAhead, [1, 0]);
});

test("branches and loops agree with JavaScript's", ["core"], (gpu) => {
  const run = gpu.trace((start, most) => {
    const [n, steps, sum] = [t.var(start), t.var(t.int(0)), t.var(t.int(0))];
    const counts = t.array([t.int(0), 0, 0]);
    t.while(
      () => n.gt(1).and(steps.lt(most)),
      () => {
        t.if(
          n.and(1).eq(0),
          () => n.set(n.rightShift(1)),
          () => n.set(n.mul(3).add(1)),
        );
        counts.set(n.mod(3), counts.at(n.mod(3)).add(1));
        steps.set(steps.add(1));
      },
    );
    t.for(start, 0, -2, (i) => {
      t.if(i.rem(5).eq(0), t.continue);
      t.for(i, (k) => {
        t.if(k.eq(3), t.break);
        sum.set(sum.add(t.select(k.eq(1), 10, 1)));
      });
      t.if(sum.gt(100), t.break);
      sum.set(sum.add(i));
    });
    return t.int3(steps, counts.at(2), sum);
  });
  const wanted = range(40).flatMap((start) => {
    let [n, steps, twos, sum] = [start, 0, 0, 0];
    for (; n > 1 && steps < 50; steps++) {
      n = n % 2 ? 3 * n + 1 : n / 2;
      if (n % 3 === 2) twos++;
    }
    for (let i = start; i > 0; i -= 2) {
      if (i % 5 === 0) continue;
      for (let k = 0; k < Math.min(i, 3); k++) sum += k === 1 ? 10 : 1;
      if (sum > 100) break;
      sum += i;
    }
    return [steps, twos, sum];
  });
  same(run(Int32Array.from(range(40)), 50), wanted);
});

test("random expressions agree with plain arithmetic", (gpu) => {
  const random = seeded(11);
  const STEPS = [
    [(a, b) => t.add(a, b), (a, b) => (a + b) | 0],
    [(a, b) => t.sub(a, b), (a, b) => (a - b) | 0],
    [(a, b) => t.mul(a, b), Math.imul],
    [(a, b) => t.xor(a, b), (a, b) => a ^ b],
    [(a, b) => t.max(a, b), Math.max],
    [(a, b) => t.rightShift(a, b), (a, b) => a >> b],
    [(a, b) => t.select(t.le(t.int(a), b), t.invert(a), b), (a, b) => (a <= b ? ~a : b)],
  ];
  for (let round = 0; round < 4; round++) {
    const program = range(25, (i) => [random.pick(STEPS), random.int(i, i + 2), random.int(0, i + 2)]);
    const run = (side, values) => {
      for (const [step, a, b] of program) values.push(step[side](values[a], values[b]));
      return values.reduce(STEPS[0][side]);
    };
    const x = range(9, () => random.int(-(2 ** 31), 2 ** 31 - 1));
    const n = random.int(-1e9, 1e9);
    same(
      gpu.trace((x, n) => run(0, [x, n, 12345]))(Int32Array.from(x), n),
      x.map((x) => run(1, [x, n, 12345])),
    );
  }
});

test("built-ins and random numbers are Brook's", (gpu) => {
  const x = [-2.75, 0.5, 12];
  const parts = gpu.trace((x) => t.float4(x.sin(), t.pow(2, x), x.modf()[1], x.frexp()[1]));
  const wanted = x.flatMap((x) => [Math.sin(x), 2 ** x, Math.trunc(x), Math.floor(Math.log2(Math.abs(x))) + 1]);
  close(parts(x), wanted, 1e-5);
  const { k } = gpu.compile(
    "kernel void k(uint s, out float2 r<>) { r = float2(random(s, 0), randomNormal(s + 1u, 3)); }",
  );
  const draw = gpu.trace((seed) => t.float2(t.random(seed), t.randomNormal(seed.add(1), 3)));
  same(draw.over([50])(4e9), k.over([50])(4e9).readSync());
});

test("the names of lazy arrays mean the same", (gpu) => {
  const run = gpu.trace((x, y) => [
    t.float3(x.minimum(y), x.maximum(y), x.clip(0, 2)),
    t.float4(x.gt(y).not().where(x.square(), -1), x.rsub(1), x.rdiv(6), x.mod(2)),
  ]);
  const [extremes, others] = run([3, -1, NaN], [NaN, 4, 5]);
  same(extremes, [NaN, NaN, 2, -1, 4, 0, NaN, NaN, NaN]);
  same(others, [9, -2, 2, 1, 1, 2, -6, 1, NaN, NaN, NaN, NaN]);

  const floors = gpu.trace((x, y) => x.floorDivide(y));
  same(floors([7, -7, 1, -1, 1], [2, 2, 0.1, -0.5, 0]), [3, -4, 9, 2, Infinity]);
  same(floors(Int32Array.of(-7, 7, -(2 ** 31), 5), Int32Array.of(2, -7, 3, 0)), [-4, -1, -715827883, 0]);
  const more = gpu.trace((x) => [t.float4(x.rint(), x.rfloorDivide(3), x.rmod(3), x.fmin(NaN)), x.rint().rpow(2)]);
  const [four, power] = more([2.5, -1.5]);
  same(four, [2, 1, 0.5, 2.5, -2, -2, 0, -1.5]);
  close(power, [4, 0.25], 1e-6);
  const logic = gpu.trace((x, y) => t.int4(x.logicalAnd(y), x.gt(0).logicalOr(y), x.logicalXor(y), x.logicalNot()));
  same(logic([0, 0, 0.5, 2], Int32Array.of(0, 3, 0, 1)), [0, 0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 0]);
});

test("a reduce kernel keeps its order, and takes constants and gathers", ["slow"], (gpu) => {
  const product = gpu.traceReduce([t.int4], (a, b) => a.xxzz.mul(b.xyxy).add(a.yyww.mul(b.zwzw)));
  const multiply = (a, b) =>
    range(4, (i) => (Math.imul(a[i & 2], b[i & 1]) + Math.imul(a[(i & 2) + 1], b[(i & 1) + 2])) | 0);
  const random = seeded(2);
  for (const n of [1, 2, 33, 1025]) {
    const matrices = range(n, () => (random() < 0.5 ? [1, random.int(1, 9), 0, 1] : [1, 0, random.int(1, 9), 1]));
    same(product(matrices), matrices.reduce(multiply), `${n}`);
  }
  const total = gpu.traceReduce((a, b, bonus) => a.add(b).add(bonus));
  const grid = gpu.stream(Int32Array.from(range(6)), [2, 3]);
  same(total(grid, 100), [515]);
  same(total(grid, 0, gpu.zeros([2, 1], "int32")), [3, 12]);
  same(total.over([1, 3])(grid, 0), [3, 5, 7]);
  const best = gpu.traceReduce((i, k, scores) => t.select(scores.at(k).gt(scores.at(i)), k, i));
  same(best(Int32Array.from(range(5)), [1, 7, 3, 7, 2]), [1]);
});

test("a reduce kernel scans", (gpu) => {
  const x = gpu.stream(Int32Array.of(1, 0, 4, 0, 0, 2));
  const latest = gpu.traceReduce((a, b) => t.select(b.eq(0), a, b));
  same(scan(latest, x), [1, 1, 4, 4, 4, 2]);
  const total = gpu.traceReduce((a, b, bonus) => a.add(b).add(bonus));
  same(total.scan({ exclusive: true, initial: 5 })(x, 10), [5, 16, 26, 40, 50, 60]);
});

test("integers stay exact in floor and pow, and the names of arrays work", ["core"], (gpu) => {
  const kernel = gpu.trace((x, n) => [x.floor(), n.pow(17), x.subtract(n).clip(0, null)]);
  const [floors, powers, gaps] = kernel(Int32Array.of(16_777_217, -5), Int32Array.of(3, -2));
  same(floors, [16_777_217, -5]);
  same(powers, [129_140_163, -131_072]);
  same(gaps, [16_777_214, 0]);
});
