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
  /** The visitor can undo this, and `onEdit` does not hear of it. */
  replace(text: string): void;
  underline(places: Fault["places"]): void;
}

export function editorIn(parent: HTMLElement, doc: string, onEdit: () => void): Editor {
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      basicSetup,
      cpp(),
      syntaxHighlighting(COLOURS),
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.theme({}, { dark: true }),
      EditorView.contentAttributes.of({ "aria-label": "Kernel source" }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (docChanged && !transactions.some((change) => change.isUserEvent("replace"))) onEdit();
      }),
    ],
  });
  return {
    text: () => view.state.doc.toString(),
    replace: (insert) =>
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, userEvent: "replace" }),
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
