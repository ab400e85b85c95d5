// The script of every page of the site. Each part starts if the page has its element.
import { element } from "../../website/client/elements.ts";
import { startHeader } from "../../website/client/header.ts";
import { addCopyButtons, followReader, revealCurrentPage } from "../../website/client/reading.ts";
import { DEMOS, type Entry } from "./catalogue.ts";

function cardOf([name, { title, about }]: [string, Entry]): HTMLElement {
  const src = new URL(`./thumbnails/${name}.webp`, import.meta.url).href;
  return element(
    "a",
    { href: `demo.html?name=${name}` },
    element("img", { src, alt: "", width: 512, height: 320 }),
    element("h3", {}, title),
    element("p", {}, about),
  );
}

startHeader();
addCopyButtons();
document.querySelector(".cards")?.append(...Object.entries(DEMOS).map(cardOf));
document.querySelectorAll<HTMLElement>(".manual .pages").forEach(revealCurrentPage);
document.querySelectorAll<HTMLElement>(".manual .outline").forEach(followReader);
