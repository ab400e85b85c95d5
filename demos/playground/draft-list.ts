// The list from which the visitor opens a kernel that they wrote earlier.
import { element } from "../gallery/dom.ts";
import { type Draft, drafts, goTo } from "./draft.ts";

function optionOf({ kernel, time }: Draft): HTMLElement {
  const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return element("option", { value: kernel }, when);
}

/** Fills the list with the drafts other than the `current` one, or hides it if there are none. */
export function listDrafts(list: HTMLSelectElement, current: string): void {
  const options = drafts()
    .filter(({ kernel }) => kernel !== current)
    .map(optionOf);
  list.replaceChildren(element("option", { disabled: true, selected: true }, "Your earlier kernels"), ...options);
  list.hidden = options.length === 0;
  list.onchange = () => goTo(list.value);
}
