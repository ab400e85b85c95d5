// The buttons that start the speed tests, their charts, and the report.
import type { Comparison, Timing } from "brooklet/benchmark";
import type { Page } from "../common/page.ts";
import { element, listOf } from "../gallery/dom.ts";
import { costsChart, gainsChart } from "./charts.ts";
import type { Findings } from "./measure.ts";
import { errorsIn, type Results, reportOn, ulpsOf } from "./report.ts";
import "./your-gpu.css";

/** What the demo itself does, as the report's errors name it. */
const CHECKING = "Check the functions";

export const mount: Page["mount"] = ({ below }, host) => {
  let results: Results = { errors: {} };
  const device = element("dl", { className: "wide" });
  const ulps = element("dl");
  const gains = element("div", { className: "chart", id: "gains" });
  const costs = element("div", { className: "chart", id: "costs" });
  const report = element("pre", { id: "report" });
  const copy = element("button", { id: "copy", onclick: () => host.copy(reportOn(results), copy) }, "Copy the report");

  function show(): void {
    const text = reportOn(results);
    // Writing the same text again would undo the visitor's selection.
    if (report.textContent === text) return;
    report.textContent = text;
    device.replaceChildren(...listOf(results.findings?.device ?? {}));
    ulps.replaceChildren(...listOf(ulpsOf(results.findings)));
    gains.replaceChildren(...gainsChart(results.timings ?? []));
    costs.replaceChildren(...costsChart(results.comparisons ?? []));
  }

  /** A button that runs a test into the results of the back end that it was started on. */
  function speedTest(id: string, label: string, run: (into: Results, onProgress: unknown) => Promise<void>) {
    const bar = element("progress", { hidden: true, ariaLabel: label });
    const button = element("button", { id, onclick }, label);
    async function onclick(): Promise<void> {
      const into = results;
      delete into.errors[label];
      host.tell(button);
      button.disabled = true;
      Object.assign(bar, { hidden: false, value: 0 });
      try {
        await run(into, (value: number) => void Object.assign(bar, { value }));
      } catch (error) {
        const { name, message } = error as Error;
        // Neither a test that was stopped nor one that does not apply says anything about the device.
        if (name !== "AbortError" && name !== "NotSupportedError") into.errors[label] = `${name}: ${message}`;
        if (name !== "AbortError") host.tell(button, message);
      }
      button.disabled = false;
      bar.hidden = true;
      show();
    }
    return element("div", { className: "row" }, button, bar);
  }

  const tests = [
    speedTest("measure", "Compare with JavaScript", async (into, onProgress) => {
      into.timings = undefined;
      into.timings = await host.call<Timing[]>("javascript", onProgress);
    }),
    speedTest("compare", "Compare with GLSL", async (into, onProgress) => {
      into.comparisons = undefined;
      into.comparisons = await host.call<Comparison[]>("glsl", onProgress);
      const errors = errorsIn(into.comparisons);
      if (errors.length > 0) throw new Error(errors.join("\n"));
    }),
  ];
  const section = (title: string, ...children: Node[]) => element("section", {}, element("h2", {}, title), ...children);
  below.append(
    section("How many times faster than JavaScript", gains, tests[0]),
    section("How many times as long as hand-written GLSL", costs, tests[1]),
    section("What the device can do", device),
    section("The worst error, in units of a float's last place", ulps),
    section("The report", element("div", { className: "row" }, copy), report),
  );
  show();

  return {
    onSwitch() {
      results = { errors: {} };
      for (const test of tests) host.tell(test.children[0]);
      show();
    },
    onStart() {
      delete results.errors[CHECKING];
    },
    async onFigures() {
      const into = results;
      // The player reports why a back end has stopped.
      into.findings = await host.call<Findings>("findings").catch(() => into.findings);
      show();
    },
    onError({ name, message }) {
      results.errors[CHECKING] = `${name}: ${message}`;
      show();
    },
  };
};
