import { afterAll, beforeAll, expect, test } from "vitest";
import { bundle, openPage } from "../support/chromium.js";

let tab;
beforeAll(async () => {
  tab = await openPage("llvmpipe", await bundle("tests/platform/no-blocking.ts"));
});
afterAll(() => tab?.close());

async function run(name, ...args) {
  const result = await tab.page.evaluate((name, args) => globalThis.cases[name](...args), name, args);
  expect(tab.problems.splice(0)).toEqual([]);
  return result;
}

test.each([{}, { isShared: true }, { limits: { maxTextureSize: 64 } }, { profile: "desktop" }])(
  "with %j, every kind of read goes through pooled pack buffers, which go with the device",
  (options) => run("everyKind", options),
);

test("long reads at once stay within the pool's bound", () => run("bounded"));

test("a copy that the driver drops is made again or fails, and never gives an earlier read", () =>
  run("droppedCopies"));

test("a context that is lost while the data is fetched fails the read", () => run("lostWhileFetching"));

test.each([
  [true, false],
  [true, true],
  [false, false],
])("prepare() waits for no link and no probe (parallel: %s, shared: %s)", (...args) => run("prepares", ...args));

test("prepare() rejects if the driver refuses a shader", () => run("refusedLink"));

test("a first result links three probes, the kernel and a tick, with one vertex shader", async () => {
  expect(await run("firstResult")).toEqual({ links: 5, vertexShaders: 1 });
});
