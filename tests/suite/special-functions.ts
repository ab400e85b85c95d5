// The element-wise special functions, against mpmath's values from tests/reference/array-functions.py.
import * as algorithms from "brooklet/algorithms";
import { assert } from "chai";
import reference from "../reference/array-functions.json" with { type: "json" };
import { close, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { shaped } from "../support/samples.ts";

const test = group("special functions");
const { erf, hypot, log1p, sigmoid } = algorithms;

/** The bound that the docs give. */
const ULPS = 6;
/** The gap between 1 and the next number, and the size below which a result may be 0. */
const FORMATS = { float32: [2 ** -23, 2 ** -126], float64: [2 ** -52, 2 ** -1070] };

function checkUlps(stream, wanted, label) {
  const [gap, least] = FORMATS[stream.dtype];
  const found = stream.readSync();
  for (const [i, value] of wanted.map(Number).entries()) {
    const bound = Math.max(ULPS * gap * 2 ** Math.floor(Math.log2(Math.abs(value))), least);
    const overflows = stream.dtype === "float32" && !Number.isFinite(Math.fround(value));
    close([found[i]], [overflows ? Math.fround(value) : value], 0, bound, `${label} ${i} `);
  }
}

function checkAll(gpu, dtype, names) {
  const values = reference.special[dtype];
  const numbers = values.x.map(Number);
  const x = gpu.stream(numbers, null, dtype);
  for (const name of names) checkUlps(shaped(algorithms[name](x), x.shape, dtype), values[name], name);
  const others = numbers.map((_, i) => numbers[(i + (i % 3)) % numbers.length]);
  checkUlps(
    hypot(x, others),
    numbers.map((number, i) => Math.hypot(number, others[i])),
    "hypot",
  );
}

const NAMES = ["log1p", "expm1", "sigmoid", "erf", "erfc"];

test("float32 is within a few ulp over the whole range", (gpu) => checkAll(gpu, "float32", NAMES));

test("float64 is within a few ulp over the whole range", ["slow-on-gpu"], (gpu) =>
  withDoubles(gpu, () => checkAll(gpu, "float64", gpu.backend === "cpu" ? NAMES : ["expm1"])),
);

test("a device with fast precision keeps the bounds", ["slow"], async (_, open) => {
  using gpu = await open({ precision: "fast" });
  const rng = seeded(8);
  const numbers = range(500, () => Math.fround((rng() - 0.5) * 2 ** rng.int(-30, 7)));
  const x = gpu.stream(numbers);
  checkUlps(log1p(x), numbers.map(Math.log1p), "log1p");
  checkUlps(
    sigmoid(x),
    numbers.map((number) => 1 / (1 + Math.exp(-number))),
    "sigmoid",
  );
});

test("a chain of them is one draw, and takes integers", (gpu) => {
  const x = gpu.stream(Int32Array.of(0, 1, -40));
  const chain = () => erf(log1p(sigmoid(x)).mul(2));
  close(chain(), [0.7485475, 0.8793501, 9.587509e-18], 1e-6);
  const { draws } = gpu.stats();
  const lazy = chain();
  assert.equal(gpu.stats().draws, draws);
  lazy.compute();
  assert.equal(gpu.stats().draws, draws + 1);
  same(shaped(sigmoid(gpu.zeros([1], "float16")), [1], "float16"), [0.5]);
});
