import { fragmentShader } from "../raw-gl.js";
import { drawsOf } from "./draws.js";
import { ELEMENTS, KERNELS } from "./kernels.js";
import { shaderCost, withRareTests } from "./shader-cost.js";

/** The options of each of Brooklet's columns, in the order of a kernel's `targets`. */
export const MODES = { default: {}, fast: { precision: "fast" } };

/**
 * The shader that does most of a call's work, and the fragments that it is drawn for. The others, which guard it, show
 * in the count of draws: their cycles cannot be added to those of a loop whose length the compiler has only guessed.
 */
function mainPass(draws) {
  const passes = [...new Set(draws.map(({ source }) => source))].map((source) => ({
    source,
    cycles: shaderCost(source).cycles,
    fragments: draws.reduce((sum, draw) => sum + (draw.source === source ? draw.fragments : 0), 0),
  }));
  return passes.reduce((a, b) => (b.cycles * b.fragments > a.cycles * a.fragments ? b : a));
}

export function handWritten(name) {
  const { glsl, declarations } = KERNELS[name];
  const source = fragmentShader(glsl, declarations);
  return { source, ...shaderCost(source) };
}

/** What a desktop card gets for a kernel, as a multiple of the hand-written shader's cycles for each element. */
export async function estimate(name, mode) {
  const { brook, shape, args, perFragment, targets, maxDraws = Infinity } = KERNELS[name];
  const draws = await drawsOf({ profile: "desktop", ...MODES[mode] }, (gpu) => {
    const { k } = gpu.compile(brook);
    const values = args(gpu);
    return () => (shape ? k.over(shape) : k)(...values);
  });
  const { source, cycles, fragments } = mainPass(draws);
  const scale = fragments / ELEMENTS / (handWritten(name).cycles / perFragment);
  const [ratio, withTests] = [cycles * scale, shaderCost(withRareTests(source)).cycles * scale];
  const target = targets[Object.keys(MODES).indexOf(mode)];
  return { source, ratio, withTests, draws, target, maxDraws, isMet: ratio <= target && draws.length <= maxDraws };
}
