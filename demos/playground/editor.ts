// The text editor, with Brook's errors underlined.
import { cpp } from "@codemirror/lang-cpp";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import type { Fault } from "./demo.ts";

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "#b49bff" },
  { tag: tags.number, color: "#ffd966" },
  { tag: tags.comment, color: "#8b95b0" },
]);

export interface Editor {
  text(): string;
  /** Starts afresh with this text. It is no edit, and Undo stops here. */
  open(text: string): void;
  underline(places: Fault["places"]): void;
}

/** `onEdit` is given the text as it was before the edit. */
export function editorIn(parent: HTMLElement, onEdit: (before: string) => void): Editor {
  const extensions = [
    basicSetup,
    cpp(),
    syntaxHighlighting(COLOURS),
    lintGutter(),
    EditorView.lineWrapping,
    EditorView.theme({}, { dark: true }),
    EditorView.contentAttributes.of({ "aria-label": "Kernel source" }),
    EditorView.updateListener.of(({ docChanged, startState }) => {
      if (docChanged) onEdit(startState.doc.toString());
    }),
  ];
  let view = new EditorView({ parent });
  return {
    text: () => view.state.doc.toString(),
    open(doc) {
      view.destroy();
      view = new EditorView({ parent, doc, extensions });
    },
    underline(places) {
      const { doc } = view.state;
      const marks = places.map(({ line, column, reason }) => {
        const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
        return { from: Math.min(from + column - 1, to), to, severity: "error" as const, message: reason };
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },
  };
}
