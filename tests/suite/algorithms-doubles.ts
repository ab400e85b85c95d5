import { argsort, histogram, searchsorted, sort, sortByKey, topk, uniqueCounts } from "brooklet/algorithms";
import { assert } from "chai";
import { range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { alongAxis, orderOf, shaped } from "../support/samples.ts";

const test = group("algorithms", ["slow-on-gpu"]);

const EXTREMES = [NaN, -NaN, Infinity, 0, Number.MAX_VALUE, Number.MIN_VALUE, 2 ** -1022, 2 ** -1023, 2 ** 1023];

/** Doubles from the whole range, with ties, and with neighbours that differ only in their last bits. */
function doubles(count) {
  const rng = seeded(9);
  const kinds = [
    () => rng() * 2 ** rng.int(-1074, 1023),
    () => 1 + rng.int(-4, 4) * 2 ** -rng.pick([52, 32, 21, 20]),
    () => rng.pick(EXTREMES),
  ];
  return Float64Array.from(range(count, () => rng.pick([1, -1]) * rng.pick(kinds)()));
}

test("float64 is sorted stably, by all its bits, and with NaN last", (gpu) =>
  withDoubles(gpu, () => {
    const data = doubles(600);
    const x = gpu.stream(data);
    for (const descending of [false, true]) {
      const order = orderOf(data, descending ? -1 : 1);
      same(argsort(x, { descending }), order);
      const sorted = shaped(sort(x, { descending }), [600], "float64").readSync();
      same(
        sorted,
        order.map((i) => data[i]),
      );
      assert.isFalse(sorted.some((number) => Object.is(number, -0)));
    }
    same(topk(x, 100).indices, orderOf(data, -1).slice(0, 100));
  }));

test("float64 can be ordered along an axis, counted and searched", ["slow"], (gpu) =>
  withDoubles(gpu, () => {
    const [data, shape] = [doubles(600), [4, 50, 3]];
    const { values } = sortByKey(gpu.stream(data, shape), gpu.arange(600).reshape(shape), 1);
    same(
      values,
      alongAxis(data, shape, 1, (line, places) => orderOf(line).map((i) => places[i])),
    );

    const x = gpu.stream(data);
    const distinct = Float64Array.from(new Set(data)).sort();
    const count = (test) => data.filter(test).length;
    const found = uniqueCounts(x);
    same(found.values, distinct);
    same(
      found.counts,
      distinct.map((value) => count((each) => [each].includes(value))),
    );
    same(
      searchsorted(found.values, x),
      data.map((each) => distinct.findIndex((value) => [each].includes(value))),
    );
    const edges = [0, 1, 1 + 2 ** -51];
    same(histogram(x, edges).counts, [count((v) => v >= 0 && v < 1), count((v) => v >= 1 && v <= edges[2])]);
  }),
);
