// Fills in the last column of docs/cv.md's tables: node bench/run.js --in llvmpipe cv: | node bench/cv-speeds.js
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const PAGE = "docs/cv.md";
const JOB = /^\| cv: (\w+)(?:, (.*?))? \| Brooklet \| ([\d.]+) \| ([\d.]+) \|.*\n.*?\| ([\d.]+) \|/gm;

const speeds = {};
for (const [, operator, label, moved, resident, theirs] of (await text(process.stdin)).matchAll(JOB)) {
  const gains = [resident, moved].map((ours) => `${+(theirs / ours).toPrecision(2)}×`);
  speeds[operator] = [...(speeds[operator] ?? []), { label, gains: `${gains[0]} (${gains[1]})` }];
}

const filled = readFileSync(PAGE, "utf8").replace(/^(\| (`.*?)\|.*\|)[^|\n]*\|$/gm, (row, start, operators) => {
  const names = operators.match(/\w+/g);
  const jobs = names.flatMap((name) =>
    (speeds[name] ?? []).map(({ label, gains }) => [names.length > 1 && `\`${name}\``, label, gains]),
  );
  return jobs.length > 0 ? `${start} ${jobs.map((parts) => parts.filter(Boolean).join(" ")).join("; ")} |` : row;
});
writeFileSync(PAGE, filled);
