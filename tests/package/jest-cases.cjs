// A user's test file. tools.test.ts runs it with Jest, in Node's environment and in jsdom's.
const { readFileSync, writeFileSync } = require("node:fs");
const { gzipSync } = require("node:zlib");
const { CompileError, createDevice } = require("brooklet");
const { sort } = require("brooklet/algorithms");
const cv = require("brooklet/cv");
const { GPU } = require("brooklet/gpu.js");
const { readEdgeList } = require("brooklet/graph");
const io = require("brooklet/io");
const { matmul } = require("brooklet/linalg");
const { createPool } = require("brooklet/parallel");
const { rfft } = require("brooklet/signal");

const TWICE = "kernel void twice(float x<>, out float r<>) { r = 2 * x; }";

let cpu;
beforeAll(async () => {
  cpu = await createDevice({ backend: "cpu" });
});
afterAll(() => cpu.dispose());

test.each(["webgl2", "webgl1", "cpu"])("a kernel runs on %s, even with fake timers", async (backend) => {
  jest.useFakeTimers();
  const gpu = await createDevice({ backend });
  expect(await gpu.compile(TWICE).twice(Float32Array.of(1, 2)).read()).toEqual(Float32Array.of(2, 4));
  expect(await gpu.stream(Buffer.from([1, 2])).read()).toEqual(Uint8Array.of(1, 2));
  expect(() => gpu.compile("kernel")).toThrow(CompileError);
  gpu.dispose();
});
afterEach(() => jest.useRealTimers());

test("a gpu.js kernel runs on WebGL2", async () => {
  const gpu = new GPU();
  const halve = gpu.createKernel(
    function (a) {
      return a[this.thread.x] / 2;
    },
    { output: [2] },
  );
  expect([gpu.device.backend, halve([1, 2])]).toEqual(["webgl2", Float32Array.of(0.5, 1)]);
  await gpu.destroy();
});

test("the libraries take the engine's streams", async () => {
  expect(await sort(cpu.stream([3, 1, 2])).read()).toEqual(Float32Array.of(1, 2, 3));
  expect(await matmul(cpu.stream([[1, 2]]), cpu.stream([[3], [4]])).item()).toBe(11);
  expect((await rfft(cpu.stream([1, 1, 1, 1])).read())[0]).toBe(4);
  expect(Object.keys(require("brooklet/benchmark"))).not.toEqual([]);
  expect(Object.keys(require("brooklet/cluster"))).not.toEqual([]);
});

test("files are written and read, and a Buffer is taken as bytes", async () => {
  await io.savezCompressed("a.npz", { a: cpu.stream([1, 2]) });
  expect(await (await io.load(cpu, "a.npz")).a.read()).toEqual(Float32Array.of(1, 2));
  writeFileSync("a.csv.gz", gzipSync(Buffer.from("\x80,b\n1,2\n", "latin1")));
  const table = await io.readCsv(cpu, "a.csv.gz", { encoding: "windows-1252" });
  expect(await table.column("€").item()).toBe(1);
  await io.writeWav("a.wav", 8000, Int16Array.of(5, -5));
  expect(await (await io.readWav(cpu, readFileSync("a.wav"))).data.read()).toEqual(Int16Array.of(5, -5));
  await cv.imwrite("a.png", cpu.stream(Uint8Array.of(7, 200), [1, 2]));
  expect(await (await cv.imread(cpu, "a.png", cv.IMREAD_GRAYSCALE)).read()).toEqual(Uint8Array.of(7, 200));
  expect((await readEdgeList(cpu, Buffer.from("0 1\n1 2\n"))).vertices).toBe(3);
});

test("a pool runs kernels and modules", async () => {
  const pool = await createPool({ gpus: 0, cpuThreads: 1 });
  expect(await pool.compile(TWICE).twice(Float32Array.of(1, 2))).toEqual(Float32Array.of(2, 4));
  const sums = [];
  for await (const sum of pool.map("item.mjs", [3, 5])) sums.push(sum);
  expect(sums).toEqual([3, 10]);
  await pool.dispose();
});
