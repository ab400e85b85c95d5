import { benchmark, check } from "brooklet/benchmark";
import { bySpeed } from "../common/device.ts";
import { element, listOf } from "../gallery/dom.ts";

function probed({ backend, info: { renderer, software, profile, corrected, limits, maxLength } }) {
  return {
    "Back end": backend,
    Renderer: renderer,
    "Runs on": software || backend === "cpu" ? "the CPU, so speeds say nothing of a real GPU" : "a GPU",
    Profile: profile,
    Corrected: corrected.join(", ") || "nothing",
    "Largest texture": limits.maxTextureSize,
    "Outputs in a pass": limits.maxDrawBuffers,
    "Float textures": limits.floatTextures,
    "Float blending": limits.floatBlend,
    "Longest stream": maxLength,
  };
}

/** A bar for each `[label, ratio, className]`. Where there is no ratio, the job failed. */
function chartOf(bars) {
  const most = Math.max(1, ...bars.map(([, ratio = 0]) => ratio));
  return bars.flatMap(([label, ratio, className]) => [
    element("span", {}, label),
    element("span", { className, style: `width: ${(100 * (ratio ?? 0)) / most}%` }),
    element("b", {}, ratio === undefined ? "failed" : `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`),
  ]);
}

const gainsOf = (timings) =>
  timings.flatMap(({ name, size, javascriptMs, deviceMs, withTransferMs }) => [
    [`${name}, ${size}`, javascriptMs / deviceMs, "bar"],
    ["with transfer", javascriptMs / withTransferMs, "bar faint"],
  ]);

const costsOf = (comparisons) =>
  comparisons.flatMap((job) => [
    [job.name, job.default.ratio, "bar"],
    ['precision: "fast"', job.fast.ratio, "bar faint"],
  ]);

/** The comparisons of `brooklet check`, in a second context that asks for the same GPU as a device does. */
async function compareWithGlsl(gpu, options) {
  const attributes = { antialias: false, depth: false, powerPreference: "high-performance" };
  const context = gpu.backend !== "cpu" && element("canvas").getContext("webgl2", attributes);
  if (!context) throw new Error("Hand-written GLSL needs WebGL2, and a back end that runs on the same GPU.");
  try {
    return (await check(gpu, { ...options, context })).comparisons;
  } finally {
    context.getExtension("WEBGL_lose_context")?.loseContext();
  }
}

/** What the probe found, the checks, and the speed against plain JavaScript and hand-written GLSL. */
export function mount(place, { device, simulation, pause, report, copy }) {
  const [probe, errors] = [element("dl"), element("dl", { className: "tight" })];
  const [gains, costs] = ["gains", "costs"].map((id) => element("div", { className: "chart", id }));
  const progress = element("progress", { value: 0, ariaLabel: "Progress of the timing" });
  const buttons = [
    element("button", { onclick: () => timed(measure), id: "measure" }, "Compare with JavaScript"),
    element("button", { onclick: () => timed(compare), id: "compare" }, "Compare with GLSL"),
  ];
  let [timings, comparisons, shown] = [[], [], undefined];
  const checks = () =>
    Object.fromEntries(
      simulation().checks.map(({ name, worst, bound, passes }) => [
        name,
        `${worst.toFixed(2)} of ${bound}${passes ? "" : ": fails"}`,
      ]),
    );
  async function measure(gpu, options) {
    timings = await benchmark(gpu, options);
    gains.replaceChildren(...chartOf(gainsOf(timings)));
  }
  async function compare(gpu, options) {
    comparisons = await compareWithGlsl(gpu, options);
    costs.replaceChildren(...chartOf(costsOf(comparisons)));
    const failed = comparisons.find((job) => job.default.error || job.fast.error);
    if (failed) report(`${failed.name}: ${failed.default.error ?? failed.fast.error}`);
  }
  /** Runs one timing, with the GPU to itself. */
  async function timed(run) {
    const resume = pause();
    for (const button of buttons) button.disabled = true;
    try {
      const onProgress = ({ fraction }) => (progress.value = fraction);
      await run(device(), { quick: bySpeed(device(), true, true, false), onProgress });
    } catch (error) {
      report(error.message);
    }
    for (const button of buttons) button.disabled = false;
    resume();
  }
  const whole = () =>
    JSON.stringify({ ...probed(device()), ...simulation().figures(), ulps: checks(), timings, comparisons }, null, 2);
  place.append(
    ...[element("h2", {}, "What the probe found"), probe, element("h2", {}, "The worst error, in ulps"), errors],
    ...[element("h2", {}, "Times faster than JavaScript"), gains],
    ...[element("h2", {}, "Times as long as hand-written GLSL"), costs],
    element(
      "p",
      { className: "row" },
      ...buttons,
      element("button", { onclick: () => copy(whole()), id: "copy" }, "Copy the report"),
      progress,
    ),
  );
  return function update() {
    probe.replaceChildren(...listOf(probed(device())));
    errors.replaceChildren(...listOf(checks()));
    if (shown === device()) return;
    [timings, comparisons, shown] = [[], [], device()];
    for (const chart of [gains, costs]) chart.replaceChildren();
  };
}
