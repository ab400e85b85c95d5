// Shows what the worker sends: the picture, the text on and around it, and progress.
import type { Label } from "../common/demo.ts";
import { byId, element, listOf } from "./dom.ts";
import type { Status } from "./worker.ts";

export function showPicture(bitmap: ImageBitmap): void {
  const canvas = byId<HTMLCanvasElement>("picture");
  const { width, height } = bitmap;
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    byId("view").style.setProperty("--ratio", `${width / height}`);
  }
  const context = canvas.getContext("2d");
  context?.clearRect(0, 0, width, height);
  context?.drawImage(bitmap, 0, 0);
  bitmap.close();
}

function labelOf({ text, x, y, anchor = [0.5, 0.5] }: Label): HTMLElement {
  const style = `left: ${100 * x}%; top: ${100 * y}%; translate: ${-100 * anchor[0]}% ${-100 * anchor[1]}%`;
  return element("span", { style }, text);
}

function keyOf([colour, text]: Status["legend"][number]): HTMLElement {
  const swatch = element("i");
  swatch.style.background = colour;
  swatch.classList.toggle("gradient", colour.includes("gradient"));
  return element("li", {}, swatch, text);
}

/** Leaves alone what has not changed, so that the visitor can select its text. */
function update(id: string, children: (HTMLElement | string)[]): void {
  const next = element("div", {}, ...children);
  if (byId(id).innerHTML !== next.innerHTML) byId(id).replaceChildren(...next.childNodes);
}

export function showStatus({ figures, caption, labels, legend }: Status): void {
  byId("figures").replaceChildren(...listOf(figures));
  update("hint", [caption]);
  update("labels", labels.map(labelOf));
  update("legend", legend.map(keyOf));
}

/** With no text it hides the bar, and with no fraction the bar only shows that work goes on. */
export function showProgress(text?: string, fraction?: number): void {
  byId("progress").hidden = text === undefined;
  if (text === undefined) return;
  byId("progress-text").textContent = text;
  const bar = byId<HTMLProgressElement>("progress-bar");
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}
