import { benchmark } from "brooklet/benchmark";
import { bySpeed } from "../common/device.js";
import { element, listOf } from "../gallery/dom.js";

function probed({ backend, info: { renderer, software, limits, maxLength } }) {
  return {
    "Back end": backend,
    Renderer: renderer,
    "Runs on": software || backend === "cpu" ? "the CPU, so speeds say nothing of a real GPU" : "a GPU",
    "Largest texture": limits.maxTextureSize,
    "Outputs in a pass": limits.maxDrawBuffers,
    "Float textures": limits.floatTextures,
    "Float blending": limits.floatBlend,
    "Longest stream": maxLength,
  };
}

function chartOf(timings) {
  const gains = timings.flatMap(({ name, size, javascriptMs, deviceMs, withTransferMs }) => [
    [`${name}, ${size}`, javascriptMs / deviceMs, "bar"],
    ["with transfer", javascriptMs / withTransferMs, "bar faint"],
  ]);
  const most = Math.max(1, ...gains.map(([, gain]) => gain));
  return gains.flatMap(([label, gain, className]) => [
    element("span", {}, label),
    element("span", { className, style: `width: ${(100 * gain) / most}%` }),
    element("b", {}, `${gain.toFixed(gain < 10 ? 2 : 0)}×`),
  ]);
}

/** What the probe found, the checks, and the speed against plain JavaScript. */
export function mount(place, { device, simulation, pause, report, copy }) {
  const [probe, errors, chart] = [
    element("dl"),
    element("dl", { className: "tight" }),
    element("div", { className: "chart" }),
  ];
  const progress = element("progress", { value: 0, ariaLabel: "Progress of the timing" });
  let [timings, timed] = [[], undefined];
  const checks = () =>
    Object.fromEntries(
      simulation().checks.map(({ name, worst, bound, passes }) => [
        name,
        `${worst.toFixed(2)} of ${bound}${passes ? "" : ": fails"}`,
      ]),
    );
  async function measure({ target }) {
    const resume = pause();
    target.disabled = true;
    try {
      timed = device();
      timings = await benchmark(timed, {
        quick: bySpeed(timed, true, true, false),
        onProgress: ({ fraction }) => (progress.value = fraction),
      });
      chart.replaceChildren(...chartOf(timings));
    } catch (error) {
      report(error.message);
    }
    target.disabled = false;
    resume();
  }
  const whole = () =>
    JSON.stringify({ ...probed(device()), ...simulation().figures(), ulps: checks(), timings }, null, 2);
  place.append(
    ...[element("h2", {}, "What the probe found"), probe, element("h2", {}, "The worst error, in ulps"), errors],
    ...[element("h2", {}, "Times faster than JavaScript"), chart],
    element(
      "p",
      { className: "row" },
      element("button", { onclick: measure, id: "measure" }, "Measure the speed"),
      element("button", { onclick: () => copy(whole()), id: "copy" }, "Copy the report"),
      progress,
    ),
  );
  return function update() {
    probe.replaceChildren(...listOf(probed(device())));
    errors.replaceChildren(...listOf(checks()));
    if (timed === device()) return;
    timings = [];
    chart.replaceChildren();
  };
}
