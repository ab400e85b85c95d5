import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import css from "highlight.js/lib/languages/css";
import glsl from "highlight.js/lib/languages/glsl";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import plaintext from "highlight.js/lib/languages/plaintext";
import python from "highlight.js/lib/languages/python";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";

for (const [name, language] of Object.entries({
  bash,
  css,
  glsl,
  javascript,
  json,
  plaintext,
  python,
  typescript,
  xml,
}))
  hljs.registerLanguage(name, language);

// The manual marks Brook as C, which is the nearest language that GitHub knows.
hljs.registerLanguage("brook", () => ({
  aliases: ["c", "br"],
  keywords: {
    keyword:
      "kernel reduce out inout iter fixed const struct typedef if else for while do switch case default break continue return",
    literal: "true false",
  },
  contains: [
    hljs.C_LINE_COMMENT_MODE,
    hljs.C_BLOCK_COMMENT_MODE,
    hljs.QUOTE_STRING_MODE,
    { scope: "meta", match: /#\w+/ },
    { scope: "type", match: /\b(void|(float|double|half|u?(int|char|short)|bool|[biud]?vec|mat)([234](x[234])?)?)\b/ },
    { scope: "title", match: /\b(?!(if|for|while|switch|return)\b)[a-zA-Z_]\w*(?=\()/ },
    hljs.C_NUMBER_MODE,
  ],
}));

// Most kernels are written in a template literal, which is then coloured as Brook and not as one long string.
for (const name of ["javascript", "typescript"])
  hljs.getLanguage(name)?.contains.unshift({
    begin: /`(?=[^`]*\b(kernel|reduce) void)(?<=[(=]\s*`)/,
    end: /`/,
    subLanguage: "brook",
  });

/** The code as HTML. A language that is not known is plain text. */
export const highlight = (code: string, language: string): string =>
  hljs.highlight(code, { language: hljs.getLanguage(language) ? language : "plaintext" }).value;
