import { assert } from "chai";
import { range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";

const it = group("lazy calls");

const SOURCE = `
  kernel void spread(float x<>, float3 k, out float3 r<>) { r = k * x + float3(0, 1, 2); }
  kernel void turn(float3 c<>, out float3 r<>) { r = c.x > c.y ? c.zxy : c.yzx + 1; }
  kernel void fold(float3 c<>, float y<>, out float r<>, out int2 s<>) { r = c.x - c.z + y; s = int2(c.y, y); }
  kernel void look(float x<>, int table[][], out fixed r<>) { r = table[shapeof(table).y - 1][int(x)] / 255.0; }
  kernel void place(float x<>, out float r<>) { r = x + instance().x; }`;

function drawsOf(gpu, work) {
  const { draws } = gpu.stats();
  work();
  return gpu.stats().draws - draws;
}

it("a chain of kernels and array operations is one draw, from the values that its inputs had", (gpu) => {
  const { spread, turn, fold, look } = gpu.compile(SOURCE);
  const table = gpu.stream(Int32Array.from(range(20, (i) => 10 * i)), [2, 10]);
  const x = gpu.stream(range(6), [2, 3]);
  let result;
  const chain = () => {
    const colours = turn
      .lazy()(spread.lazy()(x, [3, 1, 2]))
      .add(1);
    result = look.lazy()(fold.lazy()(colours, x)[0], table);
  };
  assert.equal(drawsOf(gpu, chain), 0);
  x.write(range(6, () => 9));
  assert.equal(
    drawsOf(gpu, () => result.compute()),
    1,
  );
  // The last channel is taken from the first: 1 - 0 where x is 0, and otherwise (2x + 2) - (x + 1).
  same(result, [110, 130, 150, 170, 190, 190]);
});

it("any use of a lazy result gives what the plain call gives", ["slow"], (gpu) => {
  const kernels = gpu.compile(SOURCE);
  const { total } = gpu.compile("reduce void total(float3 c<>, reduce float3 r<>) { r += c; }");
  const uses = [
    (c) => c,
    (c) => c.flip(1).domain([0, 1], [2, 3]),
    (c) => c.reshape([-1, 2]).mul(2),
    (c) => total(c),
    (c, { fold }, x) => fold(c.flip(0), x.flip(1))[1],
    (c, { fold }, x) => fold(c, x)[0].sum(1),
    (c, { fold }, x) => kernels.fold(c.slice(0, 1), x)[0].add(fold(c, x)[0]),
  ];
  const next = seeded(5);
  for (const shape of [
    [2, 3],
    [next.int(3, 9), 8],
  ]) {
    const x = gpu.stream(
      range(shape[0] * shape[1], () => next.int(-9, 9)),
      shape,
    );
    for (const use of uses) {
      const [plain, lazy] = [(kernel) => kernel, (kernel) => kernel.lazy()].map((way) => {
        const [spread, turn, fold] = [kernels.spread, kernels.turn, kernels.fold].map(way);
        return use(turn(spread(x, [3, -1, 2])), { fold }, x);
      });
      assert.deepEqual([lazy.shape, lazy.dtype], [plain.shape, plain.dtype]);
      same(lazy, plain.readSync(), `${use} on ${shape}`);
    }
  }
});

it("a call that cannot be put off runs at once", (gpu) => {
  const { place, spread } = gpu.compile(SOURCE);
  const x = gpu.stream([5, 5]);
  same(place.lazy()(x), [5, 6]);
  const target = gpu.zeros([2, 3]);
  spread.lazy()(x, [1, 1, 1], target);
  same(target, [5, 6, 7, 5, 6, 7]);
  same(spread.lazy().over([2])([1], [1, 1, 1]), [1, 2, 3, 1, 2, 3]);
});

it("a traced kernel is put off too, and frees what it held", (gpu) => {
  const { liveBytes } = gpu.stats();
  const twice = gpu.trace((x) => x.mul(2)).lazy();
  gpu.scope(() => {
    const x = gpu.stream([1, 2]);
    assert.equal(
      drawsOf(gpu, () => same(twice(twice(x)), [4, 8])),
      1,
    );
  });
  assert.isAtMost(gpu.stats().liveBytes, liveBytes);
});

it("a kernel with a local array fuses, even into itself", (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(int n<>, out int r<>) { int s[16]; s[n & 15] = n + 1; r = s[3] + s[4] + n; }",
  );
  const step = (n) => n + ([3, 4].includes(n & 15) ? n + 1 : 0);
  let result;
  assert.equal(
    drawsOf(gpu, () => (result = k(k.lazy()(range(40))))),
    1,
  );
  same(result, range(40).map(step).map(step));
});

it("a lazy gather can be read in a branch, and again after it", (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(int n<>, float g[], out float r<>) { if (n > 1) r = g[1] * g[n]; r += g[1] * 2; }",
  );
  same(k([0, 3], gpu.stream([1, 2, 3]).stretch([9])), [2, 4]);
});
