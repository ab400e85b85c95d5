// Hides the list of generated graphs while the visitor's own file is on show.
import type { Panel } from "../common/page.ts";

export const mount = (): Panel => ({
  onFigures(figures) {
    document
      .querySelector("[name=kind]")
      ?.closest("label")
      ?.toggleAttribute("hidden", "File" in figures);
  },
});
