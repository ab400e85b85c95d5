// Hides the sliders that shape the sample, while the visitor's own photographs are on show.
import type { Page } from "../common/page.ts";

export const mount: Page["mount"] = () => ({
  onFigures(figures) {
    // Only the sample has a known answer, and so an error.
    const isSample = "Error, pixels" in figures;
    for (const slider of document.querySelectorAll("#controls [type=range]"))
      slider.closest("label")?.toggleAttribute("hidden", !isSample);
  },
});
