// What the search dialog fetches: Pagefind's index of the text, and a list of the reference's names.
import { close, createIndex } from "pagefind";
import type { Name } from "../client/lookup.ts";
import type { Files, Manual } from "./manual.ts";

function check<Reply extends { errors: string[] }>(reply: Reply): Reply {
  if (reply.errors.length > 0) throw new Error(`Pagefind failed: ${reply.errors.join("; ")}`);
  return reply;
}

export async function searchFilesOf({ files, pages }: Manual): Promise<Files> {
  const names = pages
    .filter(({ isReference }) => isReference)
    .flatMap(({ headings, address, title }) =>
      headings.filter(({ level }) => level > 2).map(({ text, id }): Name => [text, title, `${address}#${id}`]),
    );
  const made: Files = new Map([["search/names.json", JSON.stringify(names)]]);
  try {
    const { index } = check(await createIndex());
    if (!index) throw new Error("Pagefind made no index.");
    for (const { address } of pages)
      if (address.startsWith("manual/") && address !== "manual/index.html")
        check(await index.addHTMLFile({ url: address, content: String(files.get(address)) }));
    // The site has a dialog of its own, and needs none of Pagefind's.
    for (const { path, content } of check(await index.getFiles()).files)
      if (!/-(ui|highlight)\.(js|css)$/.test(path)) made.set(`search/${path}`, content);
  } finally {
    await close();
  }
  return made;
}
