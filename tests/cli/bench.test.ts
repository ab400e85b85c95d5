import { CheckError, createDevice, Stream } from "brooklet";
import { benchmark } from "brooklet/benchmark";
import { expect, test, vi } from "vitest";
import { fails, succeeds } from "./command.ts";

test("bench gives JSON, and says what it ran on", async () => {
  const { backend, software, jobs } = JSON.parse((await succeeds("bench --quick --json --backend cpu")).stdout);
  expect([backend, typeof software]).toEqual(["cpu", "boolean"]);
  expect(jobs.map(({ name }) => name)).toEqual(["saxpy", "matmul", "fft", "sort", "signal search"]);
  for (const job of jobs) expect(Math.min(job.javascriptMs, job.deviceMs, job.withTransferMs)).toBeGreaterThan(0);
  expect((await succeeds("bench --quick --backend cpu")).stdout).toContain("say nothing of a real GPU");
  expect(await fails("bench --backend vulkan")).toMatch(/backend/);
});

test("a device that gives a wrong result fails the benchmark", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  const { readSync } = Stream.prototype;
  using _ = vi.spyOn(Stream.prototype, "readSync").mockImplementation(function () {
    return readSync.call(this).fill(7, 100, 101);
  });
  await expect(benchmark(gpu, { quick: true })).rejects.toThrow(CheckError);
});
