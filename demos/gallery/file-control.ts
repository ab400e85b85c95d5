// The control that takes the visitor's files, and the camera or microphone where a demo can use one.
import type { Control } from "../common/demo.ts";
import type { FeedOpener } from "../common/page.ts";
import type { Widget } from "./controls.ts";
import { element } from "./dom.ts";
import { tell } from "./notes.ts";
import type { Player } from "./player.ts";
import type { Source } from "./sources.ts";

/** What the demo is given: its own sample, the visitor's file, or the camera or microphone. */
export type Use = "sample" | "file" | "live";

/** A larger file is a video, which plays from the disk, or is past its demo's limit. */
const MOST_COPIED_BYTES = 100 * 2 ** 20;

/** Each back end reads the file again, and a browser refuses to read one that has since been edited or moved. */
const copyOf = async (file: File): Promise<File> =>
  file.size > MOST_COPIED_BYTES ? file : new File([await file.arrayBuffer()], file.name, { type: file.type });

export function fileControl(
  name: string,
  control: Control,
  player: Player,
  onUse: (use: Use) => void,
  opener?: FeedOpener,
): Widget {
  const { label = "", accept, multiple = false } = control;
  const live = opener?.live;
  const input = element("input", { type: "file", name, accept, multiple, ariaLabel: label, onchange: choose });
  const sampleButton = element("button", { id: "sample", hidden: true, onclick: useSample }, "Use the sample");
  const liveButton = element("button", { id: "live", hidden: !live, onclick: toggleLive });
  const chooser = element("label", { className: "button" }, multiple ? "Choose files" : "Choose a file", input);
  const field = element(
    "div",
    { className: "file" },
    element("span", {}, `${label}: choose, or drop on the page`),
    element("div", { className: "row" }, chooser, liveButton, sampleButton),
  );
  let use: Use = "sample";
  /** Counts the visitor's requests, so that one which is slow to open cannot undo a later one. */
  let requests = 0;
  /** The request that is opening the camera or microphone, which is on before the demo has started with it. */
  let liveRequest: number | undefined;
  const isLive = (): boolean => use === "live" || liveRequest === requests;

  function showUse(next: Use = use): void {
    use = next;
    liveButton.textContent = live ? `${isLive() ? "Stop" : "Use"} the ${live.name}` : "";
    sampleButton.hidden = use !== "file";
    onUse(use);
  }

  /** Gives whether the demo now uses the source. */
  async function take(failure: string, open: () => Promise<Source>): Promise<boolean> {
    const request = ++requests;
    showUse();
    tell(field);
    try {
      const source = await open();
      if (request === requests) return await player.change(name, source);
      source.feed?.close();
    } catch (error) {
      if (request === requests) tell(field, `${failure}: ${(error as Error).message}`);
    }
    return false;
  }

  async function load(chosen: FileList | null | undefined): Promise<void> {
    const files = [...(chosen ?? [])].slice(0, multiple ? undefined : 1);
    if (files.length === 0) return;
    const names = files.map((file) => file.name).join(" and ");
    async function open(): Promise<Source> {
      const copies = await Promise.all(files.map(copyOf));
      return opener ? { feed: await opener.file(copies) } : { files: copies };
    }
    if (!(await take(`Cannot read ${names}`, open))) return;
    showUse("file");
    tell(field, `Loaded ${names}`, "success");
  }

  function choose(): void {
    load(input.files);
    // An input says nothing when the file that it already has is chosen again, even if that has been edited.
    input.value = "";
  }

  async function toggleLive(): Promise<void> {
    if (!live || isLive()) return useSample();
    const request = requests + 1;
    liveRequest = request;
    const isTaken = await take(`Cannot use the ${live.name}`, async () => ({ feed: await live.open() }));
    if (liveRequest === request) liveRequest = undefined;
    showUse(isTaken ? "live" : use);
  }

  function useSample(): void {
    requests++;
    showUse("sample");
    tell(field);
    player.reset(name).catch((error) => tell(field, error.message));
  }

  /** The stop button is about to be out of reach. */
  function onHide(): void {
    if (isLive()) useSample();
  }

  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (field.offsetParent !== null) load(event.dataTransfer?.files);
  });
  showUse("sample");
  return { field, onHide };
}
