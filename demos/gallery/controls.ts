// The sliders, lists and checkboxes beside the picture.
import type { Control, Controls, Settings } from "../common/demo.ts";
import type { FeedOpener } from "../common/page.ts";
import { keepSetting, settingsInAddress } from "./address.ts";
import { element } from "./dom.ts";
import { fileControl, type Use } from "./file-control.ts";
import { tell } from "./notes.ts";
import type { Player } from "./player.ts";
import { settingsOf } from "./start.ts";

export interface Widget {
  field: HTMLElement;
  /** Shows a value that the visitor did not set here. */
  show?(value: unknown): void;
  onHide?(): void;
}

function valueControl(name: string, { label = "", range, options }: Control, set: (value: unknown) => void): Widget {
  if (options) {
    const choices = options.map((text) => element("option", {}, text));
    const list = element("select", { name, onchange: () => set(list.value) }, ...choices);
    return { field: element("label", {}, label, list), show: (value) => Object.assign(list, { value }) };
  }
  if (!range) {
    const box = element("input", { type: "checkbox", name, onchange: () => set(box.checked) });
    const field = element("label", { className: "inline" }, box, label);
    return { field, show: (checked) => Object.assign(box, { checked }) };
  }
  const [min, max, step] = range.map(String);
  const slider = element("input", { type: "range", name, min, max, step, oninput: () => set(slider.valueAsNumber) });
  const output = element("output");
  return {
    field: element("label", {}, element("span", {}, label, output), slider),
    show(value) {
      slider.value = String(value);
      output.value = String(value);
    },
  };
}

export class ControlPanel {
  /** The values on show. Files are not among them. */
  readonly settings: Settings;
  /** The values that the demo has accepted, to go back to when it refuses one. */
  readonly #accepted: Settings;
  readonly #uses = new Map<string, Use>();
  readonly #controls: Controls;
  readonly #player: Player;
  readonly #widgets = new Map<string, Widget & { row: HTMLElement }>();

  constructor(place: HTMLElement, controls: Controls, player: Player, feeds: Record<string, FeedOpener> = {}) {
    this.#controls = controls;
    this.#player = player;
    this.settings = { ...settingsOf({ controls }), ...settingsInAddress(controls) };
    this.#accepted = { ...this.settings };
    for (const [key, control] of Object.entries(controls)) {
      if (!control.label) continue;
      const widget =
        control.accept === undefined
          ? valueControl(key, control, (value) => this.set(key, value))
          : fileControl(key, control, player, (use) => this.#showUse(key, use), feeds[key]);
      widget.show?.(this.settings[key]);
      this.#widgets.set(key, { ...widget, row: place.appendChild(element("div", {}, widget.field)) });
    }
    this.#hideUnused();
  }

  async set(key: string, value: unknown): Promise<void> {
    const field = this.#widgets.get(key)?.field;
    this.#show(key, value);
    try {
      if (await this.#player.change(key, { value })) this.#accepted[key] = value;
      if (field) tell(field);
    } catch (error) {
      if (this.settings[key] === value) this.#show(key, this.#accepted[key]);
      if (field) tell(field, (error as Error).message);
    }
  }

  #show(key: string, value: unknown): void {
    this.settings[key] = value;
    this.#widgets.get(key)?.show?.(value);
    keepSetting(key, this.#controls[key], value);
    this.#hideUnused();
  }

  #showUse(key: string, use: Use): void {
    this.#uses.set(key, use);
    this.#hideUnused();
  }

  #hideUnused(): void {
    for (const [key, { row, onHide }] of this.#widgets) {
      const conditions = Object.entries(this.#controls[key].when ?? {});
      row.hidden = conditions.some(
        ([other, values]) => !values.includes(this.#uses.get(other) ?? this.settings[other]),
      );
      if (row.hidden) onHide?.();
    }
  }
}
