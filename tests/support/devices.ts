import { afterAll, beforeAll, expect, test } from "vitest";
import "../suite/index.ts";
import { bundle, onGpuLog, openPage } from "./chromium.js";
import { DEVICES, headersFor } from "./device-table.ts";
import { cases, runner } from "./harness.ts";
import { runOf } from "./selection.ts";

const VITEST_TAGS = { quick: [], slow: ["slow"], "slow-webgl": ["slow", "slow-webgl"], full: ["slow"] };

/** A device's cases, each with the options for its test. Only the mode "full" has them all. */
function casesFor(device, isWanted) {
  return [...cases].flatMap(([name, { tags }]) => {
    const run = runOf(device, tags);
    const isIncluded = isWanted(tags) && (run !== "full" || import.meta.env.MODE === "full");
    return isIncluded ? [[name, { tags: VITEST_TAGS[run] }]] : [];
  });
}

function testInNode(device, chosen) {
  const run = runner(device);
  for (const [name, options] of chosen) test(name, options, () => run(name));
}

function testInBrowser(device, chosen) {
  let tab;
  const log = [];
  beforeAll(async () => {
    const script = await bundle("tests/support/page.ts", { ignoreAnnotations: true });
    tab = await openPage(DEVICES[device].driver, script, { headers: headersFor(device) });
    onGpuLog(tab.page, (line) => log.push(line));
    await tab.page.evaluate((device) => Object.assign(globalThis, { run: globalThis.runner(device) }) && 0, device);
  });
  afterAll(() => tab?.close());
  for (const [name, options] of chosen) {
    test(name, options, async ({ onTestFailed }) => {
      log.length = 0;
      onTestFailed(() => console.error(log.join("\n")));
      await tab.page.evaluate((name) => globalThis.run(name), name);
      expect(tab.problems.splice(0)).toEqual([]);
    });
  }
}

/** Runs the suite on one of the `DEVICES`. `isWanted` picks cases by their tags, so that two files can share a device. */
export function testOn(device, isWanted = () => true) {
  const chosen = casesFor(device, isWanted);
  if (chosen.length === 0) test.skip("the suite, which test:full runs");
  else (DEVICES[device].driver ? testInBrowser : testInNode)(device, chosen);
}
