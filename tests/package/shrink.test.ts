// The build's passes must not change what code does. Each case runs a program before and after them.
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { shortNames } from "../../scripts/short-names.js";
import { arrange } from "../../scripts/shrink/arrange.js";
import { inlineDestructuring, inlineLiterals, inlineSingleUses } from "../../scripts/shrink/inline-variables.js";
import { Script } from "../../scripts/shrink/script.js";
import { ROOT, runModule } from "../support/process.ts";

const CHANGING = new Set(["count", "length"]);
const PRELUDE = `var log = []; function note(word) { log.push(word); return log.length; }`;

function shrink(code) {
  const script = inlineDestructuring(inlineLiterals(Script.from(code, "")), CHANGING, () => true);
  return arrange(inlineSingleUses(script, CHANGING), {}).code;
}

const run = (code) => new Function(`${code}; return [result, log];`)();

test.each([
  ["calls that are used in order", "const a = note(1); const b = note(2); return [a, b];", "a b"],
  ["calls that are used out of order", "const a = note(1); const b = note(2); return [b, a];", "b"],
  ["a call whose value may not be needed", "const a = note(1); return box.fixed > 5 ? a : 0;", ""],
  ["a call before another effect", "const a = note(1); note(2); return a;", ""],
  ["a call before a read of what it changes", "const a = note(1); return log.length + a;", ""],
  ["a call before a template of what it changes", `const a = note(1); return \`\${log} \${a}\`;`, ""],
  ["an array that a loop uses", "const a = []; for (const i of [1, 2]) note(a.push(i));", ""],
  ["an array that a closure uses", "const a = []; return [1, 2].map((i) => a.push(i));", ""],
  ["a variable that changes", "let i = 1; const a = i + 1; i++; return a;", ""],
  ["fixed and changing properties", "const { fixed, count } = box; box.count++; return { fixed, count };", "fixed"],
  ["an object that is replaced", "const { fixed } = box; box = { fixed: 9 }; return [fixed, fixed];", ""],
  ["a method that is taken off its object", "const a = box.self; return a() === box;", ""],
  ["a function with its own this", "const { fixed } = this; return { f() { return fixed; } }.f();", ""],
])("inlining keeps the meaning of %s", (_, body, removed) => {
  const code = `${PRELUDE} function main(box) { ${body} }
    var result = main.call({ fixed: 3 }, { fixed: 1, count: 2, self() { return this; } });`;
  const shrunk = shrink(code);
  expect(run(shrunk)).toEqual(run(code));
  const declared = (text) => [...text.matchAll(/const (?:\{ ?)?(\w+)/g)].map(([, name]) => name);
  const gone = declared(code).filter((name) => !declared(shrunk).includes(name) && !shrunk.includes(`const $`));
  expect(gone.join(" ")).toBe(removed);
});

test("statements that run as the module loads keep their effects in order", () => {
  const statements = [PRELUDE, "var table = {};"];
  // Statements of a kind are alike, so the order that compresses best is not this one.
  for (let i = 0; i < 12; i++)
    statements.push(
      `table.entry${i} = () => late${i}.value + twice${i}(${i});`,
      `var late${i} = { value: note("a late value, number ${i}") };`,
      `var early${i} = table.entry${i}();`,
      `function twice${i}(number) { return number * 2 + ${i}; }`,
    );
  const code = `${statements.join("\n")} var result = [early0, early5, early11];`;
  const shrunk = shrink(code);
  expect(run(shrunk)).toEqual(run(code));
  expect(shrunk.match(/var (late|twice)\d+/g)).not.toEqual(code.match(/(var late|function twice)\d+/g));
});

test("names share a short one only if they never meet, and take none that their object has", () => {
  const groups = [new Set(["first", "second", "t"]), new Set(["third"]), new Set(["fourth", "third", "first"])];
  const code = "x.first, x.second, x.third, x.fourth, x.t";
  const names = shortNames(code, { internal: ["first", "second", "third", "fourth"], groups });
  expect(transformSync(code, names).code).toBe("x.e, x.n, x.t, x.n, x.t;\n");
});

test("a stack trace of the built package leads to the source's line", async () => {
  const { stdout } = await runModule(
    `import { readFileSync } from "node:fs";
    process.setSourceMapsEnabled(true);
    const { createDevice } = await import("brooklet");
    const gpu = await createDevice({ backend: "cpu" });
    for (const fail of [() => gpu.scope(1), () => gpu.zeros([-1])])
      try { fail(); } catch ({ stack }) {
        const [, file, line] = stack.match(/(src\\/[\\w/-]+\\.ts):(\\d+)/);
        console.log(readFileSync(file, "utf8").split("\\n")[line - 1]);
      }`,
    { cwd: ROOT },
  );
  expect(stdout).toMatch(/throw .*scope\(\) needs a function.*\n.*throw .*must hold whole numbers/);
});
