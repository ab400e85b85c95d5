// npm run soak -- [--minutes N] [--in node|chromium]

import { execFileSync } from "node:child_process";
import { InvalidArgumentError, Option, program } from "commander";
import { bundle, onGpuLog, openPage } from "../support/chromium.js";
import { startWorkload } from "./workload.ts";

/** By then the caches are full. A run that is shorter is compared with its first quarter. */
const BASE_MINUTE = 5;
const MAX_GROWTH = 0.1;

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 up.");
  return Number(text);
}

const { minutes, in: place } = program
  .name("npm run soak --")
  .option("--minutes <number>", "how long to run", count, 20)
  .addOption(new Option("--in <place>", "where to run").choices(["node", "chromium"]).default("node"))
  .parse()
  .opts();

/** The resident megabytes of a process and all its descendants. */
function megabytesOf(root) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const all = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) for (const [pid, parent] of all) if (parent === member) family.add(pid);
  return all.reduce((sum, [pid, , kilobytes]) => sum + (family.has(pid) ? kilobytes / 1024 : 0), 0);
}

async function open() {
  if (place === "node") return { work: await startWorkload(), megabytes: () => process.memoryUsage.rss() / 2 ** 20 };
  const { page, close } = await openPage("llvmpipe", await bundle("tests/soak/workload.ts"));
  onGpuLog(page, console.error);
  await page.evaluate(async () => void Object.assign(globalThis, { work: await globalThis.startWorkload() }));
  return {
    work: (seconds) => page.evaluate((seconds) => globalThis.work(seconds), seconds),
    megabytes: () => megabytesOf(page.browser().process().pid),
    close,
  };
}

const { work, megabytes, close } = await open();
const start = Date.now();
/** By minute. Memory rises and falls with each collection, so a minute's figure is the mean of its samples. */
const means = [];
try {
  for (let minute = 1; minute <= minutes; minute++) {
    const samples = [];
    let stats;
    do {
      stats = await work(1);
      samples.push(megabytes());
    } while (Date.now() - start < 60_000 * minute);
    means[minute] = samples.reduce((sum, sample) => sum + sample) / samples.length;
    if (minute === 1) console.log(`${place}, ${stats.renderer}`);
    const memory = `mean ${means[minute].toFixed(0)} MB, peak ${Math.max(...samples).toFixed(0)} MB`;
    console.log(
      `minute ${minute}: ${memory}; ${stats.rounds} rounds, ${stats.draws} draws, ${stats.compiles} compiles`,
    );
  }
} finally {
  await close?.();
}
const base = Math.min(BASE_MINUTE, Math.ceil(minutes / 4));
const growth = means[minutes] / means[base] - 1;
console.log(`From minute ${base} to minute ${minutes}, memory changed by ${(100 * growth).toFixed(1)}%.`);
process.exitCode = Number(growth > MAX_GROWTH);
