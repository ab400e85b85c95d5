import { find } from "./elements.ts";
import { startSearch } from "./search.ts";

export function startHeader(): void {
  startSearch(new URL(".", find<HTMLAnchorElement>(".site-name").href));

  // The focus is moved by hand, since following an anchor would replace the playground's `#kernel=` address.
  find(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    const main = find("main");
    main.tabIndex = -1;
    main.focus();
  });

  if (location.pathname.match(/\/demo(\.html)?$/)) {
    const isPlayground = new URLSearchParams(location.search).get("name") === "playground";
    find(`.site-header nav [href$="${isPlayground ? "playground" : "#demos"}"]`).setAttribute("aria-current", "true");
  }
}
