// Prints the time to a first result against gpu.js's, as Markdown. Exits with 1 if the target is missed.
// Every time is taken in a browser of its own with no shader cache, as on a first visit to a page.
import { parseArgs } from "node:util";
import { bundle, openPage } from "../../tests/support/chromium.js";
import { KERNELS } from "./kernels.js";

/** The most that Brooklet's time over all the kernels may be, as a multiple of gpu.js's. */
const TARGET = 1.25;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { in: { type: "string", default: "llvmpipe" }, rounds: { type: "string", default: "5" } },
});
const names = Object.keys(KERNELS).filter((name) => positionals.every((word) => name.includes(word)));
const script = await bundle("bench/first-result/page.js");
process.env.MESA_SHADER_CACHE_DISABLE = "true";

async function measure(contender, name) {
  const { page, close } = await openPage(values.in, script);
  try {
    // A browser that has just started is busy with its own work.
    await new Promise((resolve) => setTimeout(resolve, 500));
    return await page.evaluate((...args) => globalThis.firstResult(...args), contender, name);
  } finally {
    await close();
  }
}

const median = (runs) => runs.toSorted((a, b) => a.ms - b.ms)[runs.length >> 1];
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const ratio = (ours, theirs) => `${(ours / theirs).toFixed(2)}× the time`;

console.log(`\n### A first result, in Chromium on ${values.in}\n`);
row("Kernel", "ms", "Of that, opening", "Links", "Reads", "gpu.js, ms", "Links", "Reads", "Brooklet takes");
row("---", ...Array(7).fill("---:"), "---");
const totals = [0, 0];
for (const name of names) {
  const runs = [[], []];
  for (let round = 0; round < Number(values.rounds); round++)
    for (const [i, contender] of ["Brooklet", "gpu.js"].entries()) runs[i].push(await measure(contender, name));
  const [ours, theirs] = runs.map(median);
  totals[0] += ours.ms;
  totals[1] += theirs.ms;
  const cells = [ours.ms, ours.opening, ours.links, ours.reads, theirs.ms, theirs.links, theirs.reads];
  row(name, ...cells.map(Math.round), ratio(ours.ms, theirs.ms));
}
const isMissed = totals[0] > TARGET * totals[1];
console.log(`\nIn all, Brooklet takes ${ratio(...totals)}. Target: ${TARGET}×${isMissed ? ": **missed**" : ""}`);
if (isMissed) process.exitCode = 1;
