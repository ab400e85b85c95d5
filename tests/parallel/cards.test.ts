// Stand-in drivers play the cards. The Vulkan loader and ANGLE are the real ones.
// @module-tag slow
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { execute, ROOT, runModule, scratchFolders } from "../support/process.ts";

const [INTEGRATED, DISCRETE, SOFTWARE] = [1, 2, 4];
/** Each driver's name, type, PCI bus and serial number. */
const DRIVERS = {
  onboard: ["Onboard", INTEGRATED, 1, 1],
  twin: ["Twin", DISCRETE, 2, 2],
  otherTwin: ["Twin", DISCRETE, 0xc1, 3],
  twinsSecondDriver: ["Twin, again", DISCRETE, 2, 4],
  virtual: ["Virtual", DISCRETE, 0, 5],
  otherVirtual: ["Virtual", DISCRETE, 0, 6],
  thirdTwin: ["Twin", DISCRETE, 0xc2, 8],
  software: ["Software", SOFTWARE, 0, 7],
};

const folder = scratchFolders()({
  // Each item waits for the others, so that every worker takes one.
  "which.mjs": `import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
    export default async (gpu, { gpus, meeting }) => {
      mkdirSync(meeting, { recursive: true });
      writeFileSync(meeting + "/" + process.pid, "");
      while (readdirSync(meeting).length < gpus) await new Promise((resolve) => setTimeout(resolve, 10));
      return { serial: Number(process.env.CARD_IN_USE), sum: gpu.arange(5).sum().readSync()[0] };
    };`,
  "early.mjs": `if (process.send) await (await import("${ROOT}/dist/index.js")).createDevice({ backend: "webgl2" });`,
  "two-nvidia-files.cjs": `const fs = require("node:fs"), { readdirSync } = fs;
    fs.readdirSync = (path, ...rest) => path === "/dev" ? ["nvidia0", "nvidia1", "nvidiactl"] : readdirSync(path, ...rest);
    require("node:module").syncBuiltinESMExports();`,
});

beforeAll(async () => {
  for (const [key, [name, type, bus, serial]] of Object.entries(DRIVERS)) {
    const library = join(folder, `${key}.so`);
    const defines = [`-DNAME="${name}"`, `-DTYPE=${type}`, `-DBUS=${bus}`, `-DSERIAL=${serial}`];
    const built = await execute("g++", [
      "-shared",
      "-fPIC",
      ...defines,
      "tests/parallel/card.cc",
      "-o",
      library,
      "-ldl",
    ]);
    expect(built).toMatchObject({ status: 0 });
    const manifest = { file_format_version: "1.0.0", ICD: { library_path: library, api_version: "1.1.0" } };
    writeFileSync(join(folder, `${key}.json`), JSON.stringify(manifest));
  }
});

/** Gives the serial numbers of the cards that a pool's workers draw on, and the cards that it reports; or its error. */
async function poolOn(drivers, gpus, env = {}) {
  const item = { gpus, meeting: join(folder, crypto.randomUUID()) };
  const script = `import { createPool } from "brooklet/parallel";
    try {
      const [pool, results] = [await createPool({ gpus: ${gpus}, cpuThreads: 0 }), []];
      for await (const result of pool.map("${folder}/which.mjs", Array(${gpus}).fill(${JSON.stringify(item)}))) results.push(result);
      console.log(JSON.stringify({ results, cards: pool.stats().workers.map(({ card }) => card) }));
    } catch (error) {
      console.log(JSON.stringify({ error: String(error) }));
    }`;
  const VK_ICD_FILENAMES = drivers.map((key) => join(folder, `${key}.json`)).join(":");
  const { status, stdout, stderr } = await runModule(script, { env: { VK_ICD_FILENAMES, ...env } });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const { results, cards, error } = JSON.parse(stdout);
  if (error) return error;
  expect(results.map(({ sum }) => sum)).toEqual(Array(gpus).fill(10));
  return { serials: results.map(({ serial }) => serial).sort(), cards };
}

test("each worker has a card of its own, though three are alike and the user's environment names one", async () => {
  const env = { DRI_PRIME: "pci-0000_02_00_0", ANGLE_PREFERRED_DEVICE: "Onboard" };
  expect(await poolOn(["software", "onboard", "otherTwin", "twin", "thirdTwin"], 4, env)).toEqual({
    serials: [1, 2, 3, 8],
    cards: ["0000:02:00.0", "0000:c1:00.0", "0000:c2:00.0", "0000:01:00.0"],
  });
});

test("cards that are alike and have no PCI address are told apart by their UUIDs", async () => {
  expect((await poolOn(["virtual", "otherVirtual"], 2)).serials).toEqual([5, 6]);
});

test("a card with two drivers counts once, and further workers take the cards in turn", async () => {
  const { serials, cards } = await poolOn(["twin", "twinsSecondDriver", "virtual"], 3);
  expect(serials.map((serial) => (serial === 4 ? 2 : serial)).sort()).toEqual([2, 2, 5]);
  expect(cards).toEqual(["0000:02:00.0", "05".repeat(16), "0000:02:00.0"]);
});

test("workers share a machine's only card, or its software rasteriser", async () => {
  expect((await poolOn(["software", "onboard"], 2)).serials).toEqual([1, 1]);
  expect((await poolOn(["software"], 2)).serials).toEqual([7, 7]);
});

test("a card that does not work, or that a worker did not get, is an error", async () => {
  expect(await poolOn(["twin", "otherTwin"], 2, { BROKEN_CARD: "3" })).toMatch(
    /^BackendError: 2 GPU workers cannot have different cards: Twin \(0000:c1:00.0\) cannot be used/,
  );
  expect(await poolOn(["twin", "otherTwin"], 2, { NODE_OPTIONS: `--import ${folder}/early.mjs` })).toMatch(
    /^BackendError: .*the worker for Twin \(0000:c1:00.0\) was given another/,
  );
});

test("cards that Vulkan does not list are an error", async () => {
  const env = { NODE_OPTIONS: `--require ${folder}/two-nvidia-files.cjs` };
  expect(await poolOn(["software"], 2, env)).toMatch(/^BackendError: .*this machine has 2, but Vulkan lists 0/);
});
