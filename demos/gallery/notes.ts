// Messages, each shown just under the control that it is about.
import { element } from "./dom.ts";

const COPIED_MS = 3000;

/** Shows a message, or with no text clears it. */
export function tell(beside: Element, text?: string, kind: "error" | "success" = "error"): HTMLElement | undefined {
  if (beside.nextElementSibling?.matches(".note")) beside.nextElementSibling.remove();
  if (!text) return undefined;
  const note = element("p", { className: `note ${kind}`, role: kind === "error" ? "alert" : "status" }, text);
  beside.after(note);
  if (kind === "error") note.scrollIntoView({ block: "nearest" });
  return note;
}

export async function copy(text: string, button: Element): Promise<void> {
  try {
    // A page has no clipboard unless it came over HTTPS or from this machine.
    if (!navigator.clipboard) throw new Error("this browser gives the page no clipboard");
    await navigator.clipboard.writeText(text);
    const note = tell(button, "Copied.", "success");
    setTimeout(() => note?.remove(), COPIED_MS);
  } catch (error) {
    tell(button, `Cannot copy: ${(error as Error).message.replace(/\.$/, "")}. Please copy it by hand.`);
  }
}
