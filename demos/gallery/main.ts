// The page around a demo: demo.html?name=fluid&backend=webgl1
import type { Host, Page, Panel } from "../common/page.ts";
import { editAddress } from "./address.ts";
import { DEMOS } from "./catalogue.ts";
import { ControlPanel } from "./controls.ts";
import { byId, element } from "./dom.ts";
import { copy, tell } from "./notes.ts";
import { Player } from "./player.ts";
import type { Plot } from "./plot.ts";
import { watchPointer } from "./pointer.ts";
import { showPicture, showProgress, showStatus } from "./stage.ts";
import { BACKENDS } from "./start.ts";

const PAGES = import.meta.glob<Page>(["../*/page.ts", "!../common/page.ts", "!../jobs/page.ts"]);

function inAddress(key: string, table: object): string | undefined {
  const value = new URLSearchParams(location.search).get(key) ?? "";
  return Object.hasOwn(table, value) ? value : undefined;
}

const name = inAddress("name", DEMOS) ?? "fluid";
const { title, about } = DEMOS[name];
document.title = `${title} · Brooklet`;
byId("title").textContent = title;
byId("about").textContent = about;

const picture = byId<HTMLCanvasElement>("picture");
let plots: Plot[] = [];
let panel: Panel | undefined;
let deviceLabel = "";

function showSource(text: string): void {
  byId("source").textContent = text;
}

function showBackend(backend?: string): void {
  for (const input of byId("backends").querySelectorAll("input")) input.checked = input.value === backend;
}

const player: Player = new Player(name, inAddress("backend", BACKENDS), {
  async onLoad(demo) {
    const page = await PAGES[`../${name}/page.ts`]?.();
    if (demo.plots) plots = (await import("./plot.ts")).plotsIn(byId("plots"), demo.plots);
    byId("hint").textContent = demo.hint;
    showSource(demo.source);
    const controls = new ControlPanel(byId("controls"), demo.controls, player, page?.feeds);
    const host: Host = {
      settings: controls.settings,
      set: (key, value) => void controls.set(key, value),
      call: (action, ...args) => player.call(action, args),
      tell,
      copy,
      showSource,
    };
    panel = page?.mount?.({ below: byId("panel"), side: byId("side") }, host);
    return controls.settings;
  },
  onOpen(backend, label) {
    showBackend(backend);
    deviceLabel = label;
  },
  onStart({ isDraggable, isClickable }) {
    tell(byId("view"));
    picture.classList.toggle("draggable", isDraggable);
    picture.classList.toggle("clickable", isClickable);
    for (const plot of plots) plot.clear();
    panel?.onStart?.();
  },
  onPicture(bitmap) {
    showPicture(bitmap);
    panel?.onFrame?.();
  },
  onStatus(status, frameMs) {
    showStatus({ ...status, figures: { "Back end": deviceLabel, "Frame, ms": frameMs ?? "…", ...status.figures } });
    for (const plot of plots) plot.add(status.figures);
    panel?.onFigures?.(status.figures);
  },
  onProgress: showProgress,
  onError(error) {
    tell(byId("view"), error.message);
    panel?.onError?.(error);
  },
});

for (const [value, { label }] of Object.entries(BACKENDS)) {
  function onchange(): void {
    editAddress(({ searchParams }) => searchParams.set("backend", value));
    player.switchTo(value);
    panel?.onSwitch?.();
  }
  const input = element("input", { type: "radio", name: "backend", value, onchange });
  byId("backends").append(element("label", {}, input, label));
}
showBackend(inAddress("backend", BACKENDS));

byId("pause").onclick = () => {
  player.isPaused = !player.isPaused;
  byId("pause").textContent = player.isPaused ? "Play" : "Pause";
  panel?.onPause?.(player.isPaused);
};
byId("restart").onclick = () => player.restart();
watchPointer(picture, byId("cursor"), (gesture) => player.gesture(gesture));
player.run();
