// Prints what AMD's compiler estimates for Brooklet's shaders, as Markdown.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { estimate, handWritten, MODES } from "./estimates.js";
import { libraryShaders } from "./libraries.js";
import { FAMILY, shaderCost } from "./shader-cost.js";
import { MIN_WAVES, TARGETS } from "./targets.js";

const times = (ratio) => `${ratio.toFixed(2)}×`;
const drawCount = (count) => `${count} draw${count === 1 ? "" : "s"}`;
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

function save(folder, name, sources) {
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  const stem = name.replaceAll("/", "div").match(/\w+/g).join("-");
  for (const [i, source] of [...new Set(sources)].entries())
    writeFileSync(join(folder, `${stem}${i > 0 ? `-${i + 1}` : ""}.glsl`), source);
}

function cellsOf({ ratio, withTests, draws, target, maxDraws, isMet }) {
  const hasLimit = maxDraws < Infinity;
  return [
    `${times(ratio)}${hasLimit || draws.length > 1 ? `, ${drawCount(draws.length)}` : ""}`,
    times(withTests),
    `${target}×${hasLimit ? `, ${drawCount(maxDraws)}` : ""}${isMet ? "" : ": **missed**"}`,
  ];
}

async function reportKernels(names, folder) {
  console.log(`\n### A compiler's estimates for ${FAMILY}, not timings\n`);
  console.log(
    "Cycles for each element, as a multiple of hand-written GLSL's. The branches for extreme arguments are left out.",
    '"With tests" adds the cost of deciding not to take them.\n',
  );
  printRow(["Kernel", "GLSL, cycles", "Default", "With tests", "Target", "Fast", "With tests", "Target"]);
  printRow(["---", "---:", "---:", "---:", "---", "---:", "---:", "---"]);
  let areMet = true;
  for (const name of names) {
    const { source, cycles } = handWritten(name);
    save(folder, `${name} by hand`, [source]);
    const cells = [name, cycles];
    for (const mode of Object.keys(MODES)) {
      try {
        const result = await estimate(name, mode);
        const sources = [result, ...result.draws].map((draw) => draw.source);
        save(folder, `${name} ${mode}`, sources);
        cells.push(...cellsOf(result));
        areMet &&= result.isMet;
      } catch (error) {
        cells.push(`error: ${error.message.split("\n")[0]}`, "", "**missed**");
        areMet = false;
      }
    }
    printRow(cells);
  }
  return areMet;
}

/** Each job's worst figures over its shaders. */
function reportLibraries(shaders, folder) {
  console.log(`\n### The libraries' shaders on ${FAMILY}, as its compiler reports them\n`);
  printRow(["Job", "Shaders", "Most registers", "Most spilled", "Fewest waves", "Target"]);
  printRow(["---", "---:", "---:", "---:", "---:", "---"]);
  let areMet = true;
  for (const job of new Set(shaders.map((shader) => shader.job))) {
    const sources = shaders.filter((shader) => shader.job === job).map(({ source }) => source);
    save(folder, job, sources);
    const costs = sources.map((source) => shaderCost(source));
    const [registers, spilled] = ["registers", "spilled"].map((key) => Math.max(...costs.map((cost) => cost[key])));
    const waves = Math.min(...costs.map((cost) => cost.waves));
    const isMet = spilled === 0 && waves >= MIN_WAVES;
    printRow([
      job,
      sources.length,
      registers,
      spilled,
      waves,
      `no spills, ${MIN_WAVES} waves${isMet ? "" : ": **missed**"}`,
    ]);
    areMet &&= isMet;
  }
  return areMet;
}

/** Prints the rows whose names have all of `words`, writes their shaders to `folder`, and says if all targets are met. */
export async function reportStatic(words, folder) {
  const isPicked = (name) => words.every((word) => name.includes(word));
  const names = Object.keys(TARGETS).filter(isPicked);
  const areKernelsMet = names.length === 0 || (await reportKernels(names, folder));
  // Gathering the libraries' shaders is slow, so words that pick a kernel go no further.
  if (words.length > 0 && names.length > 0) return areKernelsMet;
  const shaders = (await libraryShaders()).filter(({ job }) => isPicked(`libraries: ${job}`));
  if (shaders.length === 0) throw new Error(`no row has all of these words: ${words.join(", ")}`);
  return reportLibraries(shaders, folder) && areKernelsMet;
}
