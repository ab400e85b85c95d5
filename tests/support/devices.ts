import { afterAll, beforeAll, expect, test } from "vitest";
import "../suite/index.ts";
import { bundle, openPage } from "./chromium.js";
import { coreOf } from "./core.ts";
import { DEVICES } from "./device-table.ts";
import { cases, runner } from "./harness.ts";

const WHOLE = ["cpu", "webgl2"];
/** These run the whole of the engine's cases. The libraries are only its users. */
const WHOLE_ENGINE = ["webgl2-llvmpipe", "webgl2-swiftshader"];
const LIBRARY = /^(linalg|signal|graph|cv|demos)\b/;

/** The whole matrix takes too long for every run, so most devices get the core unless the mode is "full". */
function namesFor(device) {
  const names = [...cases.keys()];
  if (import.meta.env.MODE === "full" || WHOLE.includes(device)) return names;
  const core = coreOf(names, DEVICES[device]);
  return WHOLE_ENGINE.includes(device) ? names.filter((name) => core.includes(name) || !LIBRARY.test(name)) : core;
}

function testInNode(device) {
  const run = runner(device);
  for (const name of namesFor(device)) test(name, () => run(name));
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

/** Runs the suite on one of the `DEVICES`. */
export const testOn = (device) => (DEVICES[device].driver ? testInBrowser : testInNode)(device);
