import { ArgumentError, DisposedError, LimitError, ShapeError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";

const arrays = group("arrays");

/** Checks a method for each entry of `table`. The results are stacked, since each shader costs a compile. */
function each(gpu, table, columns, compare = same) {
  const [x, ...rest] = columns.map((column) => gpu.stream(column));
  const rows = gpu.stack(Object.keys(table).map((name) => x[name](...rest))).readSync();
  for (const [row, [name, apply]] of Object.entries(table).entries()) {
    const expected = range(x.size, (i) => apply(...columns.map((column) => column[i])));
    compare(rows.subarray(row * x.size, (row + 1) * x.size), expected, name);
  }
}

/** Every pair of the numbers, as two columns. */
const pairs = (Type, numbers) => [
  Type.from(numbers.flatMap((x) => numbers.map(() => x))),
  Type.from(numbers.flatMap(() => numbers)),
];

const near = (actual, expected, name) => close(actual, expected, 8e-7, 0, name);

const COMPARISONS = {
  gt: (x, y) => x > y,
  ge: (x, y) => x >= y,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
  eq: (x, y) => x === y,
  ne: (x, y) => x !== y,
  logicalAnd: (x, y) => x !== 0 && y !== 0,
  logicalOr: (x, y) => x !== 0 || y !== 0,
  logicalXor: (x, y) => (x !== 0) !== (y !== 0),
};

arrays("float arithmetic and comparisons, with NaN and infinity", ["slow"], (gpu) => {
  const columns = pairs(Float32Array, [-7.5, -2, 0, 0.25, 3, Infinity, NaN]);
  const table = {
    add: (x, y) => x + y,
    sub: (x, y) => x - y,
    rsub: (x, y) => y - x,
    mul: (x, y) => x * y,
    div: (x, y) => x / y,
    rdiv: (x, y) => y / x,
    minimum: Math.min,
    maximum: Math.max,
    fmin: (x, y) => (Number.isNaN(x) || y < x ? y : x),
    fmax: (x, y) => (Number.isNaN(x) || y > x ? y : x),
  };
  each(gpu, table, columns, near);
  each(gpu, COMPARISONS, columns);
  each(gpu, { isnan: Number.isNaN, isinf: (x) => x === Infinity, isfinite: Number.isFinite, not: (x) => x === 0 }, [
    columns[0],
  ]);
  same(gpu.stream([-3, 0.5, 9, NaN]).clip(0, [1, 1, 2, 2]), [0, 0.5, 2, NaN]);
});

arrays("remainders, quotients and powers of floats", (gpu) => {
  const table = {
    mod: (x, y) => x - Math.floor(x / y) * y,
    floorDivide: (x, y) => Math.floor(x / y),
    ...(gpu.backend === "cpu" && { fmod: (x, y) => x % y, rpow: (x, y) => y ** x, atan2: Math.atan2 }),
  };
  each(gpu, table, pairs(Float32Array, [-7.5, -2, 0, 0.1, 1, 7]), near);
});

arrays("the maths functions", (gpu) => {
  const exact = {
    neg: (x) => -x,
    square: (x) => x * x,
    round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
    rint: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  };
  const own = (names) => Object.fromEntries(names.split(" ").map((name) => [name, Math[name]]));
  const numbers = [Float32Array.of(-2.5, -1.5, -0.75, 0, 0.5, 1, 3.5, 20, NaN)];
  each(gpu, { ...exact, ...own("abs sign floor ceil trunc") }, numbers);
  const table = {
    ...own("sqrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh"),
    rsqrt: (x) => 1 / Math.sqrt(x),
    exp2: (x) => 2 ** x,
    degrees: (x) => (x * 180) / Math.PI,
    radians: (x) => (x * Math.PI) / 180,
  };
  // The numerics cases try each built-in on each GPU.
  each(gpu, gpu.backend === "cpu" ? table : own("sqrt tanh"), numbers, near);
});

const wrapped = (big) => Number(BigInt.asIntN(32, big));

function power(x, y) {
  if (y < 0) return Math.abs(x) === 1 ? x ** (y & 1) : 0;
  let result = 1;
  for (const bit of y.toString(2)) result = wrapped(BigInt(result) ** 2n * (bit === "1" ? BigInt(x) : 1n));
  return result;
}

arrays("integers are exact, and wrap", ["slow"], (gpu) => {
  const table = {
    add: (x, y) => (x + y) | 0,
    mul: (x, y) => wrapped(BigInt(x) * BigInt(y)),
    mod: (x, y) => (y ? ((x % y) + y) % y : 0),
    floorDivide: (x, y) => (y ? Math.floor(x / y) | 0 : 0),
    pow: power,
    minimum: Math.min,
    and: (x, y) => x & y,
    or: (x, y) => x | y,
    xor: (x, y) => x ^ y,
    leftShift: (x, y) => x << y,
    rightShift: (x, y) => x >> y,
  };
  each(gpu, table, pairs(Int32Array, [-(2 ** 31), -7, -1, 0, 2, 3, 821_892_087]));
  const bytes = gpu.stream(Uint8Array.of(0, 1, 200));
  same(gpu.stack([bytes.add(100), bytes.neg(), bytes.invert().floor()]), [100, 101, 44, 0, 255, 56, 255, 254, 55]);
  same(gpu.stream(Uint32Array.of(2 ** 32 - 1)).sub([1, 2 ** 31]), [2 ** 32 - 2, 2 ** 31 - 1]);
});

arrays("integers are compared exactly with any number", (gpu) => {
  const ints = gpu.stream(Int32Array.of(-1, 2 ** 24, 2 ** 24 + 1));
  for (const [name, compare] of Object.entries(COMPARISONS).slice(0, gpu.backend === "cpu" ? 6 : 1))
    for (const y of [2 ** 24 + 0.5, -1.5, -0.5, 2 ** 40, -Infinity, NaN])
      same(
        ints[name](y),
        [-1, 2 ** 24, 2 ** 24 + 1].map((x) => compare(x, y)),
        `${name} ${y}`,
      );
  const bytes = gpu.stream(Uint8Array.of(0, 255));
  same(
    [-1, 254.5, 256].flatMap((y) => [...bytes.ge(y).readSync()]),
    [1, 1, 0, 1, 0, 0],
  );
  same(ints.eq(Uint32Array.of(2 ** 32 - 1, 2 ** 24, 2 ** 24)), [0, 1, 0]);
});

arrays("float64 keeps its digits, and float16 is rounded at each step", async (gpu) => {
  const x = gpu.stream(Float64Array.of(1, 1e-9));
  await withDoubles(gpu, () => same(x.add(0.1).mul([1 / 3, 0.7]), [1.1 * (1 / 3), (1e-9 + 0.1) * 0.7]));
  same(gpu.full([1], 2048, "float16").add(1).sub(2048), [0]);
  for (const call of [() => x.ldexp(1), () => x.mod(2), () => gpu.arange(2).floorDivide(x)])
    await failure(call, ArgumentError, /\(\) has no version for float64.*astype\("float32"\)/);
});

arrays("float64 arithmetic that a device lacks throws at the call, and the rest works", async (gpu) => {
  const x = gpu.stream(Float64Array.of(-0.1, 3));
  const ints = gpu.arange(2);
  for (const call of [
    () => x.mul(2),
    () => x.sqrt(),
    () => ints.add(Uint32Array.of(1)),
    () => gpu.arange(2, "float64"),
  ])
    await withDoubles(gpu, call);
  same(x.gt(0).where(x, ints).maximum(x.abs()).flip(), [3, 0.1]);
});

arrays("dtypes are promoted, and numbers are weak", (gpu) => {
  const dtypes = ["uint8", "int32", "uint32", "float16", "float32", "float64"];
  const table = [
    "uint8 int32 uint32 float16 float32 float64",
    "int32 int32 float64 float32 float32 float64",
    "uint32 float64 uint32 float32 float32 float64",
    "float16 float32 float32 float16 float32 float64",
    "float32 float32 float32 float32 float32 float64",
    "float64 float64 float64 float64 float64 float64",
  ];
  for (const [row, dtype] of dtypes.entries()) {
    const x = gpu.ones([2], dtype);
    const join = gpu.backend === "webgl1" ? "maximum" : "add";
    assert.equal(dtypes.map((other) => x[join](gpu.ones([2], other)).dtype).join(" "), table[row]);
    if (dtype === "float64" && gpu.backend === "webgl1") continue;
    const real = dtype.startsWith("float") ? dtype : "float32";
    for (const kept of [x.mul(2), x.add([1, 2]), x.add(true), x.pow(2), x.floor()]) assert.equal(kept.dtype, dtype);
    for (const made of [x.mul(0.5), x.add([1, 2.5]), x.div(1000), x.sqrt()]) assert.equal(made.dtype, real);
    assert.equal(x.gt(0).dtype, "bool");
    assert.equal(x.gt(0).where(x, 0).dtype, dtype);
    assert.equal(x.gt(0).where(1, 0).dtype, "float32");
  }
});

arrays("operands broadcast, and may be host arrays", (gpu) => {
  const table = gpu.stream([10, 20], [2, 1]).add(Int32Array.of(1, 2, 3));
  assert.deepEqual(table.shape, [2, 3]);
  same(gpu.where(table.greater(12).logicalAnd([[1, 1, 0]]), table, -1), [-1, -1, -1, 21, 22, -1]);
  assert.deepEqual(gpu.zeros([0, 1]).add(table.slice(0, 1)).shape, [0, 3]);
});

arrays("arange, linspace, full, ones and eye take no memory", (gpu) => {
  const before = gpu.stats().liveBytes;
  const made = [gpu.arange(4), gpu.arange(5, -2, -3), gpu.arange(0, 1, 0.25), gpu.ones([2]), gpu.eye(2, 3, 1)];
  assert.equal(gpu.stats().liveBytes, before);
  assert.deepEqual(
    made.map(({ dtype }) => dtype),
    ["int32", "int32", "float32", "float32", "float32"],
  );
  same(
    made.flatMap((stream) => [...stream.readSync()]),
    [0, 1, 2, 3, 5, 2, -1, 0, 0.25, 0.5, 0.75, 1, 1, 0, 1, 0, 0, 0, 1],
  );
  same(gpu.arange(2 ** 31 - 2, 2 ** 31), [2 ** 31 - 2, 2 ** 31 - 1]);
  same(gpu.arange(2 ** 32 - 1, 0, -(2 ** 31), "uint32"), [2 ** 32 - 1, 2 ** 31 - 1]);
  same(gpu.arange(3, 1), []);
  same(gpu.full([2], -Infinity), [-Infinity, -Infinity]);
  const line = gpu.linspace(-1, 0.7, 171).readSync();
  close(
    line,
    range(171, (i) => (i - 100) / 100),
    2e-7,
    1e-15,
  );
  same([line[0], line[170]], [-1, Math.fround(0.7)]);
  same(gpu.linspace(3, 9, 1), [3]);
});

arrays("a mistake throws at the call, and nothing is lost", async (gpu, open) => {
  const x = gpu.stream(range(6), [2, 3]);
  const ints = gpu.arange(3);
  const other = await open();
  const gone = gpu.zeros([1]);
  gone.dispose();
  const before = gpu.stats();
  const mistakes = [
    [() => x.add([1, 2]), ShapeError, /add\(\) cannot broadcast the shapes \[2, 3\] and \[2\]/],
    [() => x.mul(new Float32Array(4)), ShapeError, /\[2, 3\] and \[4\]/],
    [() => x.broadcastTo([3]), ShapeError, /\[2, 3\] to \[3\]/],
    [() => x.broadcastTo([4, 3]), ShapeError, /\[2, 3\] to \[4, 3\]/],
    [() => x.concatenate(x.transpose()), ShapeError, /\[2, 3\] and \[3, 2\] on axis 0/],
    [() => gpu.stack([x, ints]), ShapeError, /\[2, 3\] and \[3\]/],
    [() => gpu.stack([]), ArgumentError, /needs a list of streams/],
    [() => x.sum(2), ShapeError, /sum\(\) is given the axis 2, .* \[2, 3\]/],
    [() => x.max([0, -2]), ShapeError, /twice/],
    [() => x.min(x), ArgumentError, /whole number for an axis, but is given a Stream/],
    [() => x.sum(0, { keepDims: true }), ArgumentError, /\{ axis, keepdims, dtype \}, but is given "keepDims"/],
    [() => x.transpose([0]), ShapeError, /needs every axis/],
    [() => x.squeeze(0), ShapeError, /only axes of size 1/],
    [() => x.slice([0, 0, 0]), ShapeError, /more axes than the shape \[2, 3\]/],
    [() => x.slice(0, 1, 0), ArgumentError, /step other than 0/],
    [() => x.slice(0.5), ArgumentError, /whole number for an index/],
    [() => x.roll([1, 2, 3], [0, 1]), ArgumentError, /3 shifts/],
    [() => x.pad(-1), ShapeError, /widths for pad\(\) .* -1/],
    [() => x.pad(1, "mirror"), ArgumentError, /one of the modes/],
    [() => x.slice(0, 0).pad(1, "edge"), ShapeError, /empty axis of the shape \[0, 3\]/],
    [() => x.slice(0, 0).take([0], 0), ShapeError, /empty axis 0/],
    [() => x.take(x), ArgumentError, /needs integers as indices/],
    [() => x.and(1), ArgumentError, /needs integers/],
    [() => x.where(x.gt(0), 0), ArgumentError, /needs a mask first/],
    [() => x.add("1"), ArgumentError, /needs a stream, a number or an array, but is given "1"/],
    [() => x.add(), ArgumentError, /takes one argument, but is given 0/],
    [() => x.round(2), ArgumentError, /takes no arguments/],
    [() => x.astype("uint8").mul(-1), ArgumentError, /from 0 to 255 for uint8, but is given -1/],
    [() => x.add(other.zeros([1])), ArgumentError, /another device/],
    [() => x.add(gone), DisposedError, /operand of add\(\) has been disposed/],
    [() => x.broadcastTo([2 ** 30, 2, 3]), LimitError, /more than the limit/],
    [() => x.expandDims(range(7)), LimitError, /9 axes/],
    [() => gpu.arange(0, 1, 0), ArgumentError, /step other than 0/],
    [() => gpu.arange(NaN), ArgumentError, /finite numbers, but is given NaN/],
    [() => gpu.arange(0, 2, 0.5, "int32"), ArgumentError, /whole number .* 0.5/],
    [() => gpu.full([1], 1, "int8"), ArgumentError, /dtype for full\(\)/],
  ];
  for (const [call, type, message] of mistakes) await failure(call, type, message);
  assert.equal(gpu.stats().draws, before.draws);
  assert.isAtMost(gpu.stats().liveBytes, before.liveBytes);
  same(x, range(6));
  other.dispose();
});
