// Prints what AMD's compiler estimates for Brooklet's shaders, as Markdown.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { estimate, handWritten, MODES } from "./estimates.js";
import { KERNELS } from "./kernels.js";
import { FAMILY } from "./shader-cost.js";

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

/** Prints the rows whose names have all of `words`, writes their shaders to `folder`, and says if all targets are met. */
export async function reportStatic(words, folder) {
  const names = Object.keys(KERNELS).filter((name) => words.every((word) => name.includes(word)));
  if (names.length === 0) throw new Error(`no row has all of these words: ${words.join(", ")}`);
  return reportKernels(names, folder);
}
