// Traced kernels under the tools that read or rewrite a user's code.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { execute, ROOT, scratchFolders, typeCheck } from "../support/process.ts";

const folderWith = scratchFolders();

function project(files) {
  const folder = folderWith({ "package.json": `{ "type": "module" }`, ...files });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/brooklet"));
  return folder;
}

// The counters are what a coverage tool inserts.
const PROGRAM = `
import { createDevice, t } from "brooklet";
Function.prototype.toString = () => { throw new Error("a function's text was read"); };
const gpu = await createDevice({ backend: "cpu" });
const counters = [0, 0];
const square = (value) => (counters[0]++, value.mul(value));
const powers = (count) => gpu.trace((offset, values) => {
  counters[1]++;
  const power = t.var(t.float2(values, 1));
  t.for(count, () => power.set(square(power)));
  return power.x.add(offset);
});
const kernel = powers(2);
console.log([...kernel(1, [2, 3]).readSync(), ...kernel(0.5, [1]).readSync(), ...counters].join());
`;

test("a traced kernel gives the same result in a minified bundle", async () => {
  const cwd = project({ "main.js": PROGRAM });
  const options = { bundle: true, minify: true, format: "esm", platform: "node", external: ["gl", "koffi"] };
  await build({ ...options, absWorkingDir: cwd, entryPoints: ["main.js"], outfile: "min.js" });
  for (const file of ["main.js", "min.js"])
    expect(await execute(process.execPath, [file], { cwd })).toEqual({
      status: 0,
      stdout: "17,82,1.5,1,1\n",
      stderr: "",
    });
});

// Each line that starts with "!" must be a type error.
const USES = `
import { createDevice, type Kernel, type Stream, type Traced, t } from "brooklet";
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const is = <Wanted>() => <Got>(_: Got): Same<Wanted, Got> => true as never;
const gpu = await createDevice();
const s = gpu.stream([1, 2]);

const saxpy = gpu.trace((a, x, y) => x.mul(a).add(y));
const values: Float32Array = await saxpy(2, s, [1, 2]).read();
saxpy.over([2])(2, saxpy(2, s, s), s).shape;
gpu.trace([undefined], (x) => x.rint())(s, s);
saxpy(2, s, s, s);
! saxpy(2, s);
! saxpy("2", s, s);
! saxpy(2, s, s, 1);
! gpu.trace((x) => x * 2);
! gpu.trace((x) => x.add("1"));
! gpu.trace((x) => x.y);
! gpu.trace((x) => { x.add(1); });
! gpu.trace(async (x) => x);
gpu.trace((...xs) => xs.reduce((sum: Traced, x) => sum.add(x), t.float(0)))(s, s, s);
gpu.trace((g, n) => t.select(g.at(t.position().y, 0).gt(n).and(n.lt(1)), g.sin(), n.leftShift(1)));

const square = (x: Traced): Traced => x.mul(x);
gpu.trace((x) => square(x));
const typed = gpu.trace([t.float3, t.int, t.double, t.fixed4, undefined], (p, i, d, image, other) => {
  is<Traced<"float", 2>>()(p.zx) satisfies true;
  is<Traced<"float", 3>>()(i.mul(p)) satisfies true;
  is<Traced<"int", 1>>()(i.add(1)) satisfies true;
  is<Traced<"float", 1>>()(i.add(0.5)) satisfies true;
  is<Traced<"float", 1>>()(i.div(2)) satisfies true;
  is<Traced<"double", 1>>()(t.max(0.5, d)) satisfies true;
  is<Traced<"bool", 3>>()(p.gt(0)) satisfies true;
  is<Traced<"float", 1>>()(p.length()) satisfies true;
  is<Traced<"float", 4>>()(image.at(t.position().xy)) satisfies true;
  is<Traced<"int", 3>>()(t.select(p.gt(0), i, 0)) satisfies true;
  p.add(other).add(t.stream(s).at(i)).add(t.stream([[1, 2, 3]], t.float3)).add(t.random(i));
  ! p.w;
  ! p.xg;
  ! p.add(image);
  ! p.and(1);
  ! p.gt(0).add(1);
  ! d.mod(2);
  ! p.clamp(0);
  ! p.add(1).at(0);
  ! p.add(s);
  ! square(i);
  ! square(p);
  ! t.float3(p.xy);
  ! t.random(p.x);
  ! t.if(i, () => {});
  ! t.if(p.gt(0), () => {});
  ! t.if(i === i, () => {});
  ! t.while(i.gt(0), () => {});
  ! t.select(i, 1, 2);
  ! t.select(i.gt(0), p, image);
  const [count, sum, v] = [t.var(t.int(0)), t.var(0), t.var(p)];
  t.for(i, (k) => count.set(count.add(t.select(k.gt(2), 1, 0))));
  t.for(0, 1, 0.25, (x) => sum.set(square(x)));
  t.if(p.gt(0).all(), t.break, () => v.set("xy", p.zz));
  t.array([p, p]).set(i, 0);
  ! count.set(sum);
  ! sum.set(p);
  ! v.set("xy", p);
  ! p.set(1);
  return [count, v, t.fixed4(image), d.gt(0)];
});
is<[Stream<"int32">, Stream<"float32">, Stream<"uint8">, Stream<"bool">]>()(typed(s, 1, s, s, s)) satisfies true;

gpu.traceReduce((a, b) => a.add(b)) satisfies Kernel;
gpu.traceReduce([t.float2, t.int], (a, b, n) => a.add(b.yx).add(n));
! gpu.traceReduce([t.int], (a, b) => a.div(b));
`;

test("right callbacks pass the type checker, and wrong ones do not", async () => {
  const cwd = project({ "main.ts": USES.replace(/^ *! /gm, "// @ts-expect-error\n") });
  expect(await typeCheck(cwd, "main.ts")).toBe("");
});
