// npx tsx bench/demos.js [NAME…]: each demo's frame time at its default size, as its own page reports it in Chromium.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEMOS } from "../demos/gallery/catalogue.ts";
import { openSite } from "../tests/support/gallery.js";

const folder = mkdtempSync(join(tmpdir(), "brooklet-site-"));
const site = await openSite(folder);
console.log("| Demo | ms a frame | Target |\n| --- | ---: | --- |");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DEMOS)) {
  const { page, shows } = await site.open(`demo.html?name=${name}`);
  await shows("#figures", "webgl2");
  // The page shows the median of its last 15 frames, and the first ones compile.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        let updates = 0;
        new MutationObserver(() => ++updates === 9 && resolve()).observe(document.getElementById("figures"), {
          childList: true,
        });
      }),
  );
  const ms = await page.$eval("#figures div:nth-child(2) dd", ({ textContent }) =>
    Number(textContent.replace(",", "")),
  );
  const target = name === "raytracer" ? 200 : 50;
  if (ms > target) process.exitCode = 1;
  console.log(`| ${name} | ${ms} | ${target}${ms > target ? ": **missed**" : ""} |`);
  await page.close();
}
await site.close();
rmSync(folder, { recursive: true });
