import { PAIRS } from "brooklet/benchmark";
import { drawsByHand, drawsOnDevice } from "./draws.js";
import { shaderCost, withRareTests } from "./shader-cost.js";
import { TARGETS } from "./targets.js";

const ELEMENTS = 2 ** 20;

/** The device's options for each of Brooklet's columns. */
export const MODES = { default: {}, fast: { precision: "fast" } };

const workOf = (name) => PAIRS[name].make(ELEMENTS, TARGETS[name].trips);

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

const handWrittenPasses = new Map();

export function handWritten(name) {
  if (!handWrittenPasses.has(name)) handWrittenPasses.set(name, mainPass(drawsByHand(workOf(name))));
  return handWrittenPasses.get(name);
}

/** What a desktop card gets for a kernel, as a multiple of the hand-written shader's cycles for each element. */
export async function estimate(name, mode) {
  const draws = await drawsOnDevice(workOf(name), { profile: "desktop", ...MODES[mode] });
  const { source, cycles, fragments } = mainPass(draws);
  const theirs = handWritten(name);
  const scale = fragments / (theirs.cycles * theirs.fragments);
  const [ratio, withTests] = [cycles * scale, shaderCost(withRareTests(source)).cycles * scale];
  const { [mode]: target, maxDraws = Infinity } = TARGETS[name];
  return { source, ratio, withTests, draws, target, maxDraws, isMet: ratio <= target && draws.length <= maxDraws };
}
