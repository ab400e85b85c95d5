import { afterAll, beforeAll, expect, test } from "vitest";
import "../suite/index.ts";
import { bundle, openPage } from "./chromium.js";
import { DEVICES } from "./device-table.ts";
import { cases, runner } from "./harness.ts";
import { runOf } from "./selection.ts";

/** A device's cases, each with the options for its test. Only the mode "full" has them all. */
function casesFor(device, isWanted) {
  return [...cases].flatMap(([name, { tags }]) => {
    const run = runOf(device, tags);
    const isIncluded = isWanted(tags) && (run !== "full" || import.meta.env.MODE === "full");
    return isIncluded ? [[name, { tags: run === "quick" ? [] : ["slow"] }]] : [];
  });
}

function testInNode(device, chosen) {
  const run = runner(device);
  for (const [name, options] of chosen) test(name, options, () => run(name));
}

function testInBrowser(device, chosen) {
  let tab;
  beforeAll(async () => {
    tab = await openPage(DEVICES[device].driver, await bundle("tests/support/page.ts", { ignoreAnnotations: true }));
    await tab.page.evaluate((device) => Object.assign(globalThis, { run: globalThis.runner(device) }) && 0, device);
  });
  afterAll(() => tab?.close());
  for (const [name, options] of chosen) {
    test(name, options, async () => {
      await tab.page.evaluate((name) => globalThis.run(name), name);
      expect(tab.problems.splice(0)).toEqual([]);
    });
  }
}

/** Runs the suite on one of the `DEVICES`. `isWanted` picks cases by their tags, so that two files can share a device. */
export function testOn(device, isWanted = () => true) {
  (DEVICES[device].driver ? testInBrowser : testInNode)(device, casesFor(device, isWanted));
}
