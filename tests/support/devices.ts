import { afterAll, beforeAll, expect, test } from "vitest";
import "../suite/index.ts";
import { bundle, openPage } from "./chromium.js";
import { coreOf } from "./core.ts";
import { DEVICES } from "./device-table.ts";
import { cases, runner } from "./harness.ts";

/** These two run every case, but for a few slow ones of the libraries that each leaves to the other. */
const WHOLE = {
  cpu: /fft's error at/,
  webgl2:
    /a hub of|solve reads back|a solver that fails|a search that is aborted|edge that winds|vision operators do not/,
};
/** The libraries are only users of the engine, so a few devices are enough for their brief cases. */
const BRIEFED = ["webgl1", "rgba8", "paged", "webgl2-swiftshader"];
export const isLibrary = (name) => /^(linalg|signal|graph|cv)\b/.test(name);

/** The whole matrix takes too long for every run, so most devices get the core unless the mode is "full". */
function namesFor(device) {
  const names = [...cases.keys()];
  if (import.meta.env.MODE === "full") return names;
  if (device in WHOLE) return names.filter((name) => !WHOLE[device].test(name));
  return coreOf(names, DEVICES[device]).filter((name) => BRIEFED.includes(device) || !isLibrary(name));
}

function testInNode(device, isWanted = () => true) {
  const run = runner(device);
  for (const name of namesFor(device).filter(isWanted)) test(name, () => run(name));
}

function testInBrowser(device) {
  let tab;
  beforeAll(async () => {
    tab = await openPage(DEVICES[device].driver, await bundle("tests/support/page.ts", { ignoreAnnotations: true }));
    await tab.page.evaluate((device) => Object.assign(globalThis, { run: globalThis.runner(device) }) && 0, device);
  });
  afterAll(() => tab?.close());
  for (const name of namesFor(device)) {
    test(name, async () => {
      await tab.page.evaluate((name) => globalThis.run(name), name);
      expect(tab.problems.splice(0)).toEqual([]);
    });
  }
}

/** Runs the suite on one of the `DEVICES`. In Node, `isWanted` can pick a part of it. */
export const testOn = (device, isWanted) => (DEVICES[device].driver ? testInBrowser : testInNode)(device, isWanted);
