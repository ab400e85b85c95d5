import { createDevice, TYPED_ARRAYS } from "brooklet";
import { expect, test } from "vitest";
import { project } from "./brcc/project.ts";
import { typeCheck } from "./support/process.ts";

const DTYPES = Object.keys(TYPED_ARRAYS);

const EXPRESSIONS = [
  ...DTYPES.map((dtype) => `x.add(gpu.ones([2], "${dtype}"))`),
  ...["x.mul(2)", "x.rsub(0.5)", "x.div(2)", "x.add(true)", "x.add(Int16Array.of(1, 2))", "x.clip(null, 1.5)"],
  ...["x.sqrt()", "x.floor()", "x.greater(1)", "x.gt(0).where(0, x)", "gpu.where(x.not(), 1, 0)", "x.slice(1)"],
  ...[
    "x.sum()",
    "x.mean(0, true)",
    "x.std(0, { ddof: 1 })",
    "x.max()",
    "x.T",
    "x.var({ axis: 0, ddof: 1 })",
    "x.exp()",
    "x.argmin()",
    "x.any()",
  ],
  ...[
    "x.mul(x)",
    "x.maximum(x)",
    "x.neg()",
    "x.gt(0).invert()",
    "x.prod()",
    `x.sum({ dtype: "float32" })`,
    "x.div(x.sum())",
  ],
  ...["x.concatenate([x, x])", "gpu.stack([x, x])", "x.stack(gpu.ones([2]))"],
  ...["gpu.arange(2)", "gpu.arange(0, 2, 0.5)", `gpu.arange(2, "uint8")`, "gpu.linspace(0, 1)", `gpu.eye(2, "int32")`],
];

test("TypeScript knows the dtype that each array method gives, and every method", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  const lines = DTYPES.flatMap((dtype) => [
    `{ const x = gpu.ones([2], "${dtype}");`,
    ...EXPRESSIONS.map((expression) => {
      const result = new Function("gpu", "x", `return ${expression}`)(gpu, gpu.ones([2], dtype));
      return `is<"${result.dtype}">()(${expression}.dtype) satisfies true;`;
    }),
    "x satisfies Stream; }",
  ]);
  const internal = ["check", "overlaps", "writing", "narrow", "origin", "0", "length"];
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(gpu.zeros([1])));
  const main = `
    import { createDevice, type Stream } from "brooklet";
    const gpu = await createDevice();
    const is = <Wanted>() => <Got>(_: Got): [Wanted, Got] extends [Got, Wanted] ? true : false => true as never;
    ${lines.join("\n")}
    ${methods.flatMap((name) => (internal.includes(name) ? [] : `gpu.zeros([1]).${name};`)).join("\n")}
    is<"int32" | "float32">()(gpu.arange(2).mul(Math.random()).dtype) satisfies true;
    // @ts-expect-error
    gpu.zeros([1]).add("1");
    // @ts-expect-error
    gpu.zeros([1]).sum(0, { ddof: 1 });`;
  expect(await typeCheck(project({ "main.ts": main }), "main.ts")).toBe("");
});
