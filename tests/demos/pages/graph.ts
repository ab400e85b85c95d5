import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { figuresOf, pointOf } from "../picture.ts";
import { choose, seeNote } from "../visitor.ts";

const folderWith = scratchFolders();

export default (site) => {
  test("an edge list loads, and a click gives a vertex's rank and a key to the distances from it", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=graph&backend=cpu");
    const star = ["ann", "bob", "cy", "di", "ed", "flo"].map((name) => `<b>hub,${name}\r\n`).join("");
    const folder = folderWith({
      "bad.txt": "1 2\n2 3\n3\n",
      "star.CSV.gz": gzipSync(`\uFEFFSource,Target\r\n${star}`),
    });
    const keyOf = () => page.$$eval("#legend li", (items) => items.map(({ textContent }) => textContent));
    const hasList = () => page.$eval("[name=kind]", (list) => list.checkVisibility());
    await shows("#figures", "Rank1 of 128");
    await choose(page, join(folder, "bad.txt"));
    expect(await seeNote(page, "line 3")).toMatchObject({ kind: "error" });

    await choose(page, join(folder, "star.CSV.gz"));
    await shows("#figures", "Rank1 of 7");
    expect(await figuresOf(page)).toMatchObject({ Edges: "6", "Chosen vertex": "<b>hub", Neighbours: "6" });
    expect([await keyOf(), await hasList()]).toEqual([["chosen", "1 edge away"], false]);
    await page.mouse.click(...(await pointOf(page, 0.1, 0.5)));
    await shows("#figures", "Rank2 of 7");
    expect(await keyOf()).toEqual(["chosen", "1 edge away", "2"]);

    await page.click("#sample");
    await shows("#figures", "Rank1 of 128");
    expect([await hasList(), ...problems]).toEqual([true]);
    await page.close();
  });
};
