// The conformance core: a quick case or two for each thing that can differ between devices.
import { assert } from "chai";

/** A library's core is under a heading such as "signal, in brief". */
const BRIEF = /^[^:]*, in brief:/;

const EVERYWHERE = [
  /^(streams|domains|loops|heavy kernels):/,
  /^pitfalls: (?!.*leak:|contexts|float indexing)/,
  /^calls: (more outputs|constants|bytes|positions)/,
  /^expressions: (u?int|float to|float literals)/,
  /^statements: (while|switch|return)/,
  /^types: half and/,
  /^structs and arrays: a local array is read/,
  /^gathers: (a float index|three|a line|a matrix|a random stencil \(seed 0)/,
  /^tiles: a matrix product/,
  /^reductions: N elements/,
  /^double: (comparisons|an upload|the error term)/,
  /^arrays, moved: (pad|take)/,
  /^arrays, fused: a chain/,
  /^trace: branches/,
  /^vout: the result/,
  /^algorithms: (cumsum does not drift|sort copes)/,
  /^scatter: reads see/,
  /^streams of many textures: (a stencil|a gather)/,
  /^pictures: (image|a stream comes back)/,
  /^numerics: (comparisons|integers|a compensated)/,
];

/** These are slow to compile where integers are emulated, and the size of a texture does not bear on them. */
const ON_WEBGL2 = [/^numerics: (every built-in keeps the|floats are not)/, /^double: (quotients|roots)/, /batch 0/];

/** Node runs the core on each kind of device, and Chromium on each driver. Other pairs of the two get this much of it. */
const OTHER_PAIRS = [
  /^streams:/,
  /^pitfalls: (?!.*leak:|contexts|float indexing)/,
  /^reductions: N elements/,
  /^pictures: image/,
];

export function coreOf(names, { kind, driver }) {
  const isPair = driver && (kind !== "webgl2" || driver === "firefox");
  const patterns = isPair ? OTHER_PAIRS : kind === "webgl2" ? [...EVERYWHERE, ...ON_WEBGL2] : EVERYWHERE;
  for (const pattern of patterns)
    assert.isTrue(
      names.some((name) => pattern.test(name)),
      `no case matches ${pattern}`,
    );
  return names.filter((name) => [BRIEF, ...patterns].some((pattern) => pattern.test(name)));
}
