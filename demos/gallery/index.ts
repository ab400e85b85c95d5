import { DEMOS } from "./catalogue.ts";
import { element } from "./dom.ts";

for (const [name, { title, about }] of Object.entries(DEMOS)) {
  const picture = element("img", {
    src: new URL(`./thumbnails/${name}.webp`, import.meta.url),
    alt: "",
    width: 512,
    height: 320,
  });
  const card = element(
    "a",
    { href: `demo.html?name=${name}` },
    picture,
    element("h2", {}, title),
    element("p", {}, about),
  );
  document.querySelector(".cards").append(card);
}
