// Small comforts for a reader. The pages work without them.
import { element, find } from "./elements.ts";

export function addCopyButtons(): void {
  // A page that is not served securely has no clipboard.
  if (!navigator.clipboard) return;
  for (const figure of document.querySelectorAll(".prose:not(.reference) .code:not(.output)")) {
    const button = element("button", { type: "button", className: "copy", ariaLive: "polite" }, "Copy");
    button.addEventListener("click", async () => {
      button.textContent = await navigator.clipboard.writeText(find("code", figure).textContent ?? "").then(
        () => "Copied",
        () => "Not allowed",
      );
      setTimeout(() => button.replaceChildren("Copy"), 1500);
    });
    figure.append(button);
  }
}

/** Scrolls the list alone: `scrollIntoView` would move the page too. */
function reveal(link: HTMLElement, list: HTMLElement): void {
  const top = link.offsetTop - list.scrollTop;
  if (top < 0 || top > list.clientHeight - 60) list.scrollTop = link.offsetTop - list.clientHeight / 2;
}

export function revealCurrentPage(pages: HTMLElement): void {
  const current = pages.querySelector<HTMLElement>("[aria-current]");
  if (!current) return;
  reveal(current, pages);
  pages.addEventListener("toggle", () => reveal(current, pages));
}

/** Marks the section that is being read, in the contents of the page. */
export function followReader(outline: HTMLElement): void {
  const links = [...outline.querySelectorAll("a")];
  const headings = links.map(({ hash }) => document.getElementById(decodeURIComponent(hash.slice(1))));
  function mark() {
    const current = links.findLast((_, i) => (headings[i]?.getBoundingClientRect().top ?? 0) < 140);
    if (current?.hasAttribute("aria-current")) return;
    outline.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "location");
    if (current) reveal(current, outline);
  }
  addEventListener("scroll", mark, { passive: true });
  mark();
  outline.addEventListener("click", () => outline.togglePopover(false));
}
