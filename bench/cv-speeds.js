// Updates the table of speeds in docs/cv.md: node bench/run.js --in llvmpipe cv: | node bench/cv-speeds.js
// An operator that was not measured keeps its row.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const PAGE = "docs/cv.md";
const JOB = /^\| cv: (\w+)(, .*?)? \| Brooklet \| ([\d.]+) \| ([\d.]+) \|.*\n.*?\| ([\d.]+) \|/gm;
const TABLE = /^\| Operator +\| Data on the GPU .*\n(?:\|.*\n)+/m;

const cellsOf = (line) =>
  line
    .split("|")
    .slice(1, -1)
    .map((cell) => cell.trim());

const page = readFileSync(PAGE, "utf8");
const [table] = page.match(TABLE) ?? [];
if (!table) throw new Error(`${PAGE} has no table of speeds`);
const [header, , ...rows] = table.trim().split("\n").map(cellsOf);
const speeds = new Map(rows.map(([name, ...gains]) => [name, gains]));

const jobs = [...(await text(process.stdin)).matchAll(JOB)];
if (jobs.length === 0) throw new Error("the input has no timings of cv operators");
for (const [, operator, label = "", moved, resident, theirs] of jobs) {
  const gains = [resident, moved].map((ours) => `${+(theirs / ours).toPrecision(2)}×`);
  speeds.set(`\`${operator}\`${label}`, gains);
}

const body = [...speeds].map(([name, gains]) => [name, ...gains]);
const widths = header.map((_, column) => Math.max(...[header, ...body].map((row) => row[column].length)));
const lineOf = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`;
const rule = widths.map((width) => "-".repeat(width));
writeFileSync(PAGE, page.replace(TABLE, [header, rule, ...body].map(lineOf).join("")));
