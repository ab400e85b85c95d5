// The search dialog. "/" or Ctrl+K opens it, the arrow keys move through the results, and Enter follows one.
import { element, find } from "./elements.ts";
import { type Hit, loadLookup } from "./lookup.ts";

const TYPING_PAUSE_MS = 80;

function itemOf({ title, page, url, excerpt }: Hit): HTMLElement {
  const link = element("a", { href: url }, element(excerpt ? "strong" : "code", {}, title));
  if (page !== title) link.append(" ", element("small", {}, page));
  if (excerpt) link.append(element("p", { innerHTML: excerpt }));
  return element("li", {}, link);
}

export function startSearch(root: URL): void {
  const dialog = find<HTMLDialogElement>("dialog.search");
  const [input, status, list] = [find<HTMLInputElement>("input", dialog), find("p", dialog), find("ul", dialog)];
  let lookup: ReturnType<typeof loadLookup> | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function update() {
    clearTimeout(timer);
    const query = input.value.trim();
    let hits: Hit[] = [];
    let message = "Search the manual and the reference.";
    if (list.childElementCount === 0) status.textContent = query ? "Searching…" : message;
    try {
      lookup ??= loadLookup(root);
      const search = await lookup;
      if (query) hits = await search(query);
      if (query) message = `${hits.length || "No"} result${hits.length === 1 ? "" : "s"} for “${query}”`;
    } catch (error) {
      lookup = undefined;
      message = `The search index could not be loaded. ${error}`;
    }
    // An answer to an earlier query may arrive after a later one's.
    if (query !== input.value.trim()) return;
    status.textContent = message;
    list.replaceChildren(...hits.map(itemOf));
    list.scrollTop = 0;
  }

  function open() {
    dialog.showModal();
    input.select();
    update();
  }

  find(".search-button").addEventListener("click", open);
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_PAUSE_MS);
  });
  dialog.addEventListener("click", ({ target }) => {
    // A click on the backdrop has the dialog itself as its target.
    if (target === dialog || (target instanceof Element && target.closest("a, button"))) dialog.close();
  });
  dialog.addEventListener("keydown", (event) => {
    const stops: HTMLElement[] = [input, ...list.querySelectorAll("a")];
    const place = stops.findIndex((stop) => stop.matches(":focus"));
    if (event.key === "ArrowDown") stops[(place + 1) % stops.length].focus();
    else if (event.key === "ArrowUp") stops.at(place - 1)?.focus();
    else if (event.key === "Enter" && place === 0 && !event.isComposing)
      update().then(() => list.querySelector("a")?.click());
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    // The dialog's own field keeps the focus for a moment after it closes.
    const field = event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
    const isTyping = field && field !== input;
    const isShortcut = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping;
    if (!isShortcut || dialog.open || event.defaultPrevented) return;
    event.preventDefault();
    open();
  });
}
