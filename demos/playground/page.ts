// The playground's editor beside the picture, with the kernel's errors and its GLSL.
import type { Host, Page, Panel } from "../common/page.ts";
import { element } from "../gallery/dom.ts";
import type { Fault } from "./demo.ts";
import { goTo, linkTo, saveDraft, savedKernel } from "./draft.ts";
import { listDrafts } from "./draft-list.ts";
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
  const earlier = element("select", { id: "drafts", ariaLabel: "Your earlier kernels" });
  side.append(frame, errors, element("div", { className: "row" }, share, reset, earlier));
  below.append(shaders);

  let timer: ReturnType<typeof setTimeout> | undefined;
  const editor = editorIn(frame, (before) => {
    saveDraft(editor.text(), before);
    linkTo(editor.text());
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
    listDrafts(earlier, editor.text());
    check();
  }

  function useSample(): void {
    // As the latest draft, it is what the next visit opens.
    saveDraft(sample);
    goTo(sample);
  }

  function open(): void {
    const saved = savedKernel();
    editor.open(saved ?? sample);
    // Back and reload must give this draft, even once another is the latest.
    if (saved !== undefined) linkTo(saved);
    run();
  }

  addEventListener("hashchange", open);
  addEventListener("storage", () => listDrafts(earlier, editor.text()));
  open();
  return { onStart: check };
};
