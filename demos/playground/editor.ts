import { cpp } from "@codemirror/lang-cpp";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { linter, lintGutter } from "@codemirror/lint";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { element } from "../gallery/dom.ts";
import { pictureOf } from "./demo.ts";

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "#b49bff" },
  { tag: tags.number, color: "#ffd966" },
  { tag: tags.comment, color: "#8b95b0" },
]);

/** The editor, the errors and the GLSL. A link holds the source after its `#`. */
export function mount(place, { settings, device, resume, copy }) {
  const [errors, glsl] = [element("pre", { className: "errors", role: "status" }), element("pre", { tabIndex: 0 })];
  function check({ state: { doc } }) {
    try {
      glsl.textContent = pictureOf(device(), doc.toString()).glsl;
      errors.textContent = "";
      settings.source = doc.toString();
      resume();
      return [];
    } catch (error) {
      errors.textContent = error.message;
      return (error.diagnostics ?? [error]).map(({ line = 1, column = 1, message }) => {
        const { from, to } = doc.line(Math.min(line, doc.lines));
        return { from: Math.min(from + column - 1, to), to, severity: "error", message };
      });
    }
  }
  const parent = element("div", { className: "editor" });
  const view = new EditorView({
    parent,
    doc: new URLSearchParams(location.hash.slice(1)).get("kernel") ?? settings.source,
    extensions: [
      ...[basicSetup, cpp(), syntaxHighlighting(COLOURS), lintGutter(), linter(check, { delay: 300 })],
      ...[EditorView.theme({}, { dark: true }), EditorView.contentAttributes.of({ "aria-label": "Kernel source" })],
    ],
  });
  function share() {
    history.replaceState(null, "", `#${new URLSearchParams({ kernel: view.state.doc.toString() })}`);
    copy(location.href);
  }
  const shader = element("details", {}, element("summary", {}, "The GLSL that it becomes"), glsl);
  place.append(
    parent,
    errors,
    element("button", { onclick: share, id: "share" }, "Copy a link to this kernel"),
    shader,
  );
}
