// The playground's editor beside the picture, with the kernel's errors and its GLSL.
import type { Host, Page, Panel } from "../common/page.ts";
import { element } from "../gallery/dom.ts";
import type { Fault } from "./demo.ts";
import { linkTo, savedKernel, saveKernel } from "./draft.ts";
import { editorIn } from "./editor.ts";
import "./playground.css";

/** The kernel is compiled once the typing has stopped for this long. */
const PAUSE_MS = 300;

export const mount: Page["mount"] = ({ below, side }, host: Host): Panel => {
  const sample = host.settings.source as string;
  const frame = element("div", { className: "editor" });
  const errors = element("pre", { className: "errors", role: "status" });
  const glsl = element("pre", { id: "glsl" });
  const shaders = element("details", { ontoggle: showShaders }, element("summary", {}, "The GLSL that runs"), glsl);
  const share = element(
    "button",
    { id: "share", onclick: () => host.copy(linkTo(editor.text()), share) },
    "Copy a link",
  );
  const reset = element("button", { id: "reset", onclick: useSample }, "Go back to the sample");
  side.append(frame, errors, element("div", { className: "row" }, share, reset));
  below.append(shaders);

  let timer: ReturnType<typeof setTimeout> | undefined;
  const editor = editorIn(frame, savedKernel() ?? sample, () => {
    saveKernel(editor.text());
    clearTimeout(timer);
    timer = setTimeout(run, PAUSE_MS);
  });

  /** The player shows why a back end has stopped, and `onStart` asks again. */
  const ask = <Result>(action: string, ...args: unknown[]) => host.call<Result>(action, ...args).catch(() => undefined);

  async function showShaders(): Promise<void> {
    if (shaders.open) glsl.textContent = (await ask<string>("shaders")) ?? "";
  }

  async function check(): Promise<void> {
    const source = editor.text();
    const result = await ask<{ fault?: Fault; running: string }>("check", source);
    if (!result || source !== editor.text()) return;
    errors.textContent = result.fault?.message ?? "";
    editor.underline(result.fault?.places ?? []);
    host.showSource(result.running);
    await showShaders();
  }

  function run(): void {
    host.set("source", editor.text());
    check();
  }

  function useSample(): void {
    editor.replace(sample);
    saveKernel(sample);
    run();
  }

  addEventListener("hashchange", () => {
    editor.replace(savedKernel() ?? sample);
    run();
  });
  host.set("source", editor.text());
  return { onStart: check };
};
