import {
  ArgumentError,
  CheckError,
  createDevice,
  DisposedError,
  LimitError,
  ShapeError,
  TraceError,
  t,
} from "brooklet";
import { expect, test } from "vitest";
import { failure, overhear, same } from "../support/check.ts";

const gpu = await createDevice({ backend: "cpu" });
const outside = gpu.stream([1, 2]);
let stray;
gpu.trace((x) => (stray = x))([1]);

const OPERATOR = /JavaScript's operators and Math cannot take it; write x\.add\(y\)/;
const UNUSED = /never used\. JavaScript's if.*write t\.if/;
const ESCAPED = /made inside a t\.if or a loop.*t\.var/;
const INDEX = /write a\.at\(i\) for a\[i\], a\.set\(i, x\).*t\.shape\(a\)\.x for a\.length.*t\.stream\(a\)\.at\(i\)/;
const THREAD = /no this\.thread; write t\.position\(\)\.x.*brooklet\/gpu\.js/;
const nothing = () => {};

/** Each is called with a stream of floats. */
const MISTAKES = {
  "an operator": [(x) => x * 2, OPERATOR],
  "a comparison operator": [(x) => (x > 0 ? 1 : 2), OPERATOR],
  Math: [(x) => Math.sin(x), OPERATOR],
  "JavaScript's ?:": [(x) => (x.gt(0) ? x : x.neg()), UNUSED],
  "JavaScript's &&": [(x) => t.select(x.gt(0) && x.isfinite(), 1, 2), UNUSED],
  "===": [(x) => t.select(x.abs() === 0, 1, 2), /plain boolean; write x\.eq\(y\)/],
  "a value that leaves its branch": [
    (x) => {
      t.if(x.gt(0), () => {
        x = x.add(1);
      });
      return x;
    },
    ESCAPED,
  ],
  "a counter that leaves its loop": [
    (x) => {
      t.for(3, (i) => {
        x = i;
      });
      return x.add(1);
    },
    ESCAPED,
  ],
  "a value of another trace": [(x) => x.add(stray), /belongs to another trace/],
  "a return from a branch": [(x) => t.if(x.gt(0), () => x), /returns a value, which would be lost/],
  "an async callback": [async (x) => (await x).add(1), /cannot be async/],
  "an async body": [(_) => t.for(2, async () => {}), /cannot be async/],
  "a stream by closure": [(x) => x.add(outside), /got a Stream.*t\.stream\(s\)/],
  "no result": [(_) => {}, /must return a value/],
  "an object as the result": [(x) => ({ x }), /expected a number or a traced value, but got an object/],
  "a missing operand": [(x) => x.clamp(0), /'clamp' takes 3 operand/],
  "an undeclared vector": [(p) => p.x, /float has no '\.x'; a stream of vectors must be declared/],
  "the length of a scalar": [(p) => p.length(), /needs a vector/],
  "a[i]": [(x) => x[t.position().x], INDEX],
  "a[5], which would be NaN": [(x) => x.add(x[5] * 2), INDEX],
  "a[0] = x, which would be left out": [(x) => (t.array([0, 0])[0] = x), INDEX],
  "v[0] = x for a vector": [(x) => (t.var(t.float2(0))[0] = x), INDEX],
  "a[1] of a t.array": [(x) => x.add(t.array([1, 2])[1] * 2), INDEX],
  "an index into an outside stream": [(_) => outside[t.position().x], INDEX],
  "an index into a plain array": [(x) => [1, 2][t.int(x)] * 2, INDEX],
  "a loop up to a.length": [(x) => (0 < x.length ? 1 : 2), INDEX],
  "a vector taken apart as an array": [(x) => t.float2(...t.float2(x)), INDEX],
  "this.thread": [
    function (x) {
      return x[this.thread.x];
    },
    THREAD,
  ],
  "this.thread in an arrow function": [new Function(`"use strict"; return (x) => x[this.thread.x]`)(), THREAD],
  "a missing component": [(x) => t.float2(x).z, /float2 has no '\.z'/],
  "vectors of two widths": [(x) => t.float2(x).add(t.float3(x)), /float3 does not match float2/],
  "a float into an int": [(x) => t.var(t.int(0)).set(x), /expected int, but this is float.*t\.int\(\)/],
  "a number out of range": [(x) => t.uint(x).gt(-1), /-1 is out of range of uint/],
  "bits of a float": [(x) => x.and(1), /needs integers/],
  "mod of a double": [(x) => t.double(x).mod(2), /no version for double/],
  "a vector as a condition": [(x) => t.if(t.float2(x).gt(0), nothing), /use any\(\) or all\(\)/],
  "a condition that is computed once": [(x) => t.while(x.gt(0), nothing), /expected a function/],
  "a step of zero": [(_) => t.for(0, 5, 0, nothing), /step of t\.for/],
  "a fractional seed": [(_) => t.random(0.5), /needs whole numbers/],
  "set on a value": [(x) => x.set(1), /only a t\.var/],
  "at on a value": [(x) => x.add(1).at(0), /only a stream has at/],
  "break outside a loop": [(x) => t.break() ?? x, /outside any loop/],
};

test.each(Object.keys(MISTAKES))("%s is a TraceError", async (name) => {
  const [callback, message] = MISTAKES[name];
  await failure(() => gpu.trace(callback)([1, 2]), TraceError, message);
  same(gpu.trace((x) => x.add(1))([1]), [2]);
});

test("a TypeError of the callback's own is left as it is", () =>
  failure(() => gpu.trace((x) => x.plus(1))([1]), TypeError, /plus is not a function/));

test("a mistake's stack names the function that made it", async () => {
  const mixes = (x) => t.float2(x).add(t.float3(x)).x;
  const branches = (x) => (x.gt(0) ? 1 : 2);
  for (const helper of [mixes, branches]) {
    const { stack } = await failure(() => gpu.trace((x) => helper(x))([1]), TraceError, /./);
    expect(stack).toContain(helper.name);
  }
});

test("a bool argument that only JavaScript tests is an error", () =>
  failure(
    () => gpu.trace((x, flips) => (flips ? x.neg() : x))([1], false),
    TraceError,
    /cannot see the value of 'flips'/,
  ));

test("t and traced values work only in a trace", async () => {
  await failure(() => t.position(), TraceError, /'position' works only while a callback of gpu\.trace\(\) runs/);
  await failure(() => stray.add(1), TraceError, /'add' works only/);
});

test("a reduce kernel has no position, and keeps its type", async () => {
  await failure(() => gpu.traceReduce((a) => a.add(t.position().x))([1]), TraceError, /'position' has no meaning/);
  await failure(() => gpu.traceReduce((a, b) => a.div(b))(Int32Array.of(1)), TraceError, /expected int/);
});

test("a runaway is refused, and a long trace is not", async () => {
  const endless = (x) => {
    while (x.gt(0)) x = x.sub(1);
  };
  await failure(() => gpu.trace(endless)([1]), LimitError, /20000 operations.*t\.for/);
  const deep = (x) => t.if(x.gt(0), () => deep(x));
  await failure(() => gpu.trace(deep)([1]), LimitError, /nested deeper than the limit of 128/);
  const chain = (x, count) => Array.from({ length: count }).reduce((sum) => sum.add(1), x);
  same(gpu.trace((x) => chain(x, 5000))([1]), [5001]);
  same(gpu.trace((x, a) => x.add(chain(a, 3000)))([1], 2), [3003]);
  const doubling = (a) => Array.from({ length: 60 }).reduce((sum) => sum.add(sum), a);
  same(gpu.trace((x, a) => x.mul(doubling(a)))([1], 1), [2 ** 60]);
});

test("bad arguments name the kernel and the argument", async () => {
  const shift = gpu.trace(function shift(x, by) {
    return x.add(by);
  });
  await failure(() => gpu.trace("x => x"), ArgumentError, /needs a function/);
  await failure(() => gpu.trace(["float"], nothing), TraceError, /such as t\.float/);
  await failure(() => shift([1]), ArgumentError, /shift takes at least 2 arguments, but is given 1/);
  await failure(() => shift([1], 1, undefined, outside), ArgumentError, /at most 3 arguments/);
  await failure(() => shift([1], "2"), ArgumentError, /shift: 'argument 2' must be a number.*but is "2"/);
  await failure(() => shift([1, 2], [1, 2, 3]), ShapeError, /'argument 2' has the shape \[3\]/);
  await failure(() => shift(1, 2), ShapeError, /shift\.over\(shape\)/);
  await failure(() => shift(Uint32Array.of(1), -1), ArgumentError, /whole number from 0/);
  await failure(() => gpu.trace([t.int], (n) => n).over([1])(0.5), ArgumentError, /whole number/);
  const table = gpu.stream([1]);
  const lookUp = gpu.trace((i) => t.stream(table).at(i));
  table.dispose();
  await failure(() => lookUp([0]), DisposedError, /'captured stream 1' has been disposed/);
});

test("checks, endless loops and printf work as in Brook, and name the callback's line", async () => {
  using strict = await createDevice({ backend: "cpu", check: true, maxIterations: 20_000 });
  const place = /errors\.test\.ts:\d+:\d+/.source;
  const gather = strict.trace((i, g) => g.at(i));
  await failure(() => gather([5], [1]).read(), CheckError, new RegExp(`${place}.*\\[5\\] is out of range`));
  await failure(
    () =>
      strict
        .trace((x) => x.sqrt())([-1])
        .read(),
    CheckError,
    /'sqrt' made a NaN from -1/,
  );
  const spin = strict.trace((x) => t.while(() => x.gt(0), nothing) ?? x);
  await failure(() => spin([1]).read(), LimitError, new RegExp(`the loop at .*${place}`));
  const show = strict.trace((x) => t.printf("x is %.1f\n", x) ?? x);
  expect(overhear("log", () => show([1, 2]).readSync()).join("\n")).toBe("x is 1.0\nx is 2.0");
});
