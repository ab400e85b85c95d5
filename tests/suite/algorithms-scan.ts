import { cumsum, scan } from "brooklet/algorithms";
import { close, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { ARRAYS, alongAxis, awkward, DTYPES, shaped } from "../support/samples.ts";

const test = group("algorithms");

/** With `initial`, it is exclusive. */
function running(line, combine, starts = [], initial = undefined) {
  let total;
  return line.map((value, i) => {
    const isFirst = i === 0 || starts[i];
    if (initial === undefined) total = isFirst ? value : combine(total, value);
    else total = isFirst ? initial : combine(total, line[i - 1]);
    return total;
  });
}

const add = (a, b) => a + b;

test("cumsum is exact for integers, which wrap in a dtype that is given, and for small whole floats", (gpu) => {
  const rng = seeded(1);
  for (const dtype of DTYPES) {
    for (const length of [0, 1, 4, 5, 17, rng.int(100, 999), rng.int(5000, 15_000)]) {
      const data = dtype === "float32" ? range(length, () => rng.int(-99, 99)) : [...awkward(rng, dtype, length)];
      const x = gpu.stream(ARRAYS[dtype].from(data));
      same(shaped(cumsum(x, { dtype }), [length], dtype), ARRAYS[dtype].from(running(data, add)), `${dtype} ${length}`);
      same(cumsum(x, { dtype, exclusive: true }), ARRAYS[dtype].from(running(data, add, [], 0)));
    }
  }
});

test("cumsum does not drift", ["core"], (gpu) => {
  const data = Float32Array.from(range(100_000, seeded(2)));
  close(cumsum(gpu.stream(data)), running([...data], add), 1e-6);
});

test("cumsum runs along each axis, in segments, and flattens without one", ["slow"], (gpu) => {
  const rng = seeded(3);
  const shape = [rng.int(5, 9), rng.int(17, 23), rng.int(5, 9)];
  const data = range(sizeOf(shape), () => rng.int(-9, 9));
  const starts = data.map(() => Number(rng() < 0.15));
  const [x, segments] = [gpu.stream(data, shape), gpu.stream(starts, shape)];
  const along = (axis, change) => alongAxis(data, shape, axis, change);
  same(
    shaped(cumsum(x, -1), shape, "float32"),
    along(2, (line) => running(line, add)),
  );
  same(
    cumsum(x, 1),
    along(1, (line) => running(line, add)),
  );
  same(
    cumsum(x, { axis: 0, segments, exclusive: true }),
    along(0, (line, places) =>
      running(
        line,
        add,
        places.map((i) => starts[i]),
        0,
      ),
    ),
  );
  const shared = range(shape[0], (i) => Number(i === 3));
  same(
    cumsum(x, { axis: 0, segments: gpu.stream(shared) }),
    along(0, (line) => running(line, add, shared)),
  );
  same(shaped(cumsum(x, { segments }), [data.length], "float32"), running(data, add, starts));
  shaped(cumsum(gpu.zeros([3, 0, 2]), 0), [3, 0, 2], "float32");
});

test("cumsum widens bytes, and keeps NaN inside its segment", (gpu) => {
  same(shaped(cumsum(gpu.stream(Uint8Array.of(200, 200, 200))), [3], "uint32"), [200, 400, 600]);
  const segments = gpu.stream([0, 0, 0, 0, 0, 7, 0]);
  same(cumsum(gpu.stream([1, NaN, 1, 1, 1, 1, 1]), { segments }), [1, NaN, NaN, NaN, NaN, 1, 2]);
});

test("scan keeps the order of vector elements, and takes constants", (gpu) => {
  const { track } = gpu.compile(`reduce void track(reduce float2 r<>, float cap, float2 next<>) {
    r = float2(next.x != 0 ? next.x : r.x, min(r.y + next.y, cap));
  }`);
  const combine = (a, b) => [b[0] || a[0], Math.min(a[1] + b[1], 150)];
  const rng = seeded(4);
  for (const length of [1, rng.int(200, 600)]) {
    const items = range(length, (i) => [rng() < 0.3 ? i : 0, rng.int(0, 9)]);
    const starts = items.map(() => Number(rng() < 0.02));
    const options = { constants: { cap: 150 }, segments: gpu.stream(starts) };
    same(
      shaped(scan(track, gpu.stream(items), options), [length, 2], "float32"),
      running(items, combine, starts).flat(),
    );
    same(
      scan(track, gpu.stream(items), { ...options, exclusive: true, initial: [-2, 3] }),
      running(items, combine, starts, [-2, 3]).flat(),
    );
  }
});

test("scan takes structs, and a kernel's own scan fills its target", (gpu) => {
  const { best } = gpu.compile(`typedef struct { float score; int who; } Entry;
    reduce void best(Entry e<>, reduce Entry r<>) { if (e.score > r.score) r = e; }`);
  const x = { score: gpu.stream([1, 5, 5, 2, 9, 3]), who: gpu.stream(Int32Array.from(range(6))) };
  same(scan(best, x).who, [0, 1, 1, 1, 4, 4]);
  best.scan({ exclusive: true, initial: { score: 3, who: -1 } })(x, x);
  same(x.who, [-1, -1, 1, 1, 1, 4]);
});
