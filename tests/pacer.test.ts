// Bands are sized by timing the device. Here the clock is a mock, which a simulated card moves on as it draws.
import { createDevice } from "brooklet";
import { afterEach, expect, test, vi } from "vitest";
import { Pacer } from "../src/backend/webgl/draw/pacer.ts";
import { drawsOf } from "./support/draws.js";
import { contextPrototypes, intercept } from "./support/weaken.ts";

const SOURCE = `
  kernel void steady(int n, float x<>, out float r<>) { for (int i = 0; i < n; i++) r += x * i; }
  kernel void early(int n, float x<>, out float r<>) { for (int i = 0; i < n && r * r < x; i++) r += x * i; }`;
const FRAGMENTS = 2 ** 20;

/** The name that the driver gives. Node asks ANGLE for it through koffi, which must be wrapped before a device opens. */
const driver = vi.hoisted(() => {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const [koffi, RENDERER, driver] = [require("koffi"), 0x1f01, {}];
  const load = (path) => {
    const library = koffi.load(path);
    const func = (signature) => {
      const original = library.func(signature);
      return /glGetString/.test(signature) ? (name) => (name === RENDERER && driver.name) || original(name) : original;
    };
    return { func, library };
  };
  require.cache[require.resolve("koffi")].exports = { ...koffi, load };
  return driver;
});
let now = 0;
/** The milliseconds of work that the card has queued. */
let queued = 0;
let waits = 0;
const prototypes = await contextPrototypes(createDevice);
for (const name of ["readPixels", "finish"])
  intercept(prototypes, name, (original) => {
    [now, queued] = [now + queued, 0];
    waits++;
    original();
  });
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** The bands of each of six calls, which take the card `ms` each. After each the host idles, and then reads. */
async function bandsOf(card, name, ms, idle = 0) {
  driver.name = card;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  using gpu = await createDevice({ backend: "webgl2", profile: "desktop" });
  expect(gpu.info.software).toBe(!card);
  const kernel = gpu.compile(SOURCE)[name];
  const [x, other] = [gpu.ones([4 * FRAGMENTS]).compute(), gpu.stream([1])];
  kernel(1, other).readSync();
  return Array.from({ length: 6 }, () => {
    const draws = drawsOf(() => kernel(2000, x).dispose(), { isDry: true });
    [now, queued] = [now + idle, Math.max(ms - idle, 0)];
    other.readSync();
    const bands = draws.filter(({ source, largestInput }) => largestInput === x.size && /while/.test(source));
    expect(bands.reduce((sum, { fragments }) => sum + fragments, 0) % FRAGMENTS).toBe(0);
    return bands.length;
  });
}

test("a fast card's bands grow, and a slow card's shrink, to tens of milliseconds", async () => {
  for (const ms of [10, 75, 400]) {
    const bands = await bandsOf("Radeon", "steady", ms);
    expect(bands[0]).toBeGreaterThan(3);
    expect(bands[0]).toBeLessThan(13);
    expect(bands.at(-1)).toBe(Math.ceil(ms / 30));
  }
});

test("a very slow card's bands still fill it", async () => {
  expect((await bandsOf("Radeon", "steady", 3000)).at(-1)).toBe(FRAGMENTS / 65_536);
});

test("a kernel whose loop may end early is not trusted to be quick again", async () => {
  const bands = await bandsOf("Radeon", "early", 1);
  expect(bands[0]).toBeGreaterThan(1);
  expect(bands).toEqual(Array(6).fill(bands[0]));
});

test("time in which the host was idle is not blamed on the card", async () => {
  const bands = await bandsOf("Radeon", "steady", 10, 5000);
  expect(bands).toEqual(Array(6).fill(bands[0]));
});

test("a rasteriser's bands are the profile's, whatever the clock says", async () => {
  const [first] = await bandsOf("Radeon", "steady", 10);
  for (const ms of [10, 400]) expect(await bandsOf(undefined, "steady", ms)).toEqual(Array(6).fill(first));
});

test("timing never waits for the card", async () => {
  driver.name = "Radeon";
  using gpu = await createDevice({ backend: "webgl2" });
  const { steady } = gpu.compile(SOURCE);
  const x = gpu.ones([FRAGMENTS]).compute();
  const call = () => drawsOf(() => steady(6000, x).dispose(), { isDry: true });
  call();
  waits = 0;
  expect(call().length).toBeGreaterThan(3);
  expect(waits).toBe(0);
});

test.each([10, 90])("in a page, a fence times work of %i ms that nothing reads", async (ms) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  const fences = new Set();
  const gl = {
    UNSIGNALED: "busy",
    fenceSync: () => [...fences.add({ end: performance.now() + ms })].at(-1),
    getSyncParameter: ({ end }) => (performance.now() < end ? "busy" : "done"),
    deleteSync: (fence) => fences.delete(fence),
  };
  const pacer = new Pacer(1000, { surface: { gl, hasFences: true, isLost: () => false }, flush: () => {} });
  const plan = { body: { steps: [], yields: [] } };
  expect(pacer.bandCost(plan)).toBe(1000);
  pacer.note(plan, 1200, performance.now());
  await vi.advanceTimersByTimeAsync(200);
  const bandMs = (ms * pacer.bandCost(plan)) / 1200;
  expect(bandMs).toBeGreaterThan(25);
  expect(bandMs).toBeLessThan(35);
  expect(fences.size).toBe(0);
});
