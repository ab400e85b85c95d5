// Makes the contexts of this process compile as ANGLE does for Metal or Direct3D, by rewriting each fragment shader
// before the real driver sees it. A shader has one operation to a line, so patterns are enough.

import { createDevice } from "brooklet";
import { contextPrototypes, intercept } from "./weaken.ts";

/** Whether a call is still there once ANGLE has dropped unused functions and variables. */
function calls(source, name) {
  const lines = source.slice(source.indexOf("void main()")).split("\n");
  return lines.some((line, i) => {
    const declared = line.match(/^ *\w+ (\w+) = /)?.[1];
    const isUsed = () => lines.slice(i + 1).some((later) => new RegExp(`\\b${declared}\\b`).test(later));
    return new RegExp(`\\b(${name})\\([a-z]`).test(line) && (!declared || isUsed());
  });
}

/** Takes `a < b` for the opposite of `a >= b`, where that saves a negation. */
function invertComparisons(source) {
  const tests = new Map(
    [...source.matchAll(/bool (v\d+) = (\S+) (<=?) (\S+);/g)].map(([, name, ...test]) => [name, test]),
  );
  const opposite = (a, operator, b) => `(${a} ${operator === "<" ? ">=" : ">"} ${b})`;
  return source
    .replace(/!(v\d+);/g, (all, name) => (tests.has(name) ? `${opposite(...tests.get(name))};` : all))
    .replace(/!\((\S+) (<=?) ([\w.]+)\)/g, (_, ...test) => opposite(...test));
}

/** Assumes that no float is NaN or infinite. It also sees through WebGL2's barrier, which is the worst case. */
function fastMath(source) {
  let code = source;
  for (const [, name] of source.matchAll(/ *float (v\d+) = intBitsToFloat\(floatBitsToInt\([\w.]+\) \+ zero\);\n/g)) {
    const [, hidden] = code.match(new RegExp(`float ${name} = intBitsToFloat\\(floatBitsToInt\\(([\\w.]+)\\)`));
    code = code.replace(new RegExp(` *float ${name} = .*\n`), "").replace(new RegExp(`\\b${name}\\b`, "g"), hidden);
  }
  return invertComparisons(code)
    .replace(/(float v\d+) = (v\d+ \* 0\.0|0\.0 \* v\d+);/g, "$1 = 0.0;")
    .replace(/(float v\d+) = (v\d+) - \2;/g, "$1 = 0.0;")
    .replace(/= (v\d+) ([=!])= \1;/g, (_all, _name, sign) => `= ${sign === "="};`)
    .replace(/\bis(nan|inf)\(\w+\)/g, "false");
}

const cached = new Set();

/** What each driver makes of a fragment shader. */
export const DRIVERS = {
  direct3d: (source) => (calls(source, "isnan") ? source : fastMath(source)),
  // The cache outlives a context, and does not record that fast math was off.
  metal(source) {
    const key = source.replace(/\/\/.*/g, "");
    const isStrict = calls(source, "isnan|isinf") && !cached.has(key);
    cached.add(key);
    return isStrict ? source : fastMath(source);
  },
};

let current;
let installed;
const drivers = new WeakMap();

async function install() {
  const prototypes = await contextPrototypes(() => createDevice({ backend: "webgl2" }));
  const [{ shaderSource }] = prototypes;
  intercept(prototypes, "shaderSource", function (original, shader, source) {
    if (!drivers.has(this)) drivers.set(this, current);
    const driver = drivers.get(this);
    return driver && !source.includes("gl_Position") ? shaderSource.call(this, shader, driver(source)) : original();
  });
}

/** Opens a device whose fragment shaders pass through `driver`. `sources` collects them as Brooklet wrote them. */
export async function openWith(driver, options = { backend: "webgl2" }) {
  installed ??= install();
  await installed;
  const sources = [];
  current = (source) => {
    sources.push(source);
    return driver(source);
  };
  try {
    return Object.assign(await createDevice(options), { sources });
  } finally {
    current = undefined;
  }
}
