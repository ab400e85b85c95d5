import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { cif, DNA, helix, pdb } from "../files/structures.ts";
import { choose, seeChange, seeNote, textOf } from "../visitor.ts";

const folderWith = scratchFolders();

/** How many pixels are lit in each of the two cells, and on their edges. */
function countLit(canvas) {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const counts = { left: 0, right: 0, edges: 0 };
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const isEdge = [0, width / 2 - 1].includes(x % (width / 2)) || y === 0 || y === height - 1;
      if (data[4 * (y * width + x) + 2] > 30) counts[isEdge ? "edges" : x < width / 2 ? "left" : "right"]++;
    }
  return counts;
}

export default (site) => {
  test("a visitor's protein is named and in view, and a file without one gets its cause", async () => {
    const twoConformers = helix(120).flatMap((atom) => ["A", "B"].map((alt) => ({ ...atom, alt })));
    const folder = folderWith({
      "<i>Helix.CIF.gz": gzipSync(cif(twoConformers)),
      "empty.pdb": "",
      "dna.pdb": pdb(DNA),
      "cut.pdb.gz": gzipSync(pdb(helix(9))).subarray(0, 99),
    });
    const { page, problems, shows } = await site.open("demo.html?name=protein&backend=cpu");
    await shows("#hint", "The lac repressor's headpiece: 51 residues");

    await choose(page, join(folder, "<i>Helix.CIF.gz"));
    await shows("#hint", "<i>Helix.CIF.gz: 120 residues, 360 atoms");
    await seeChange(page);
    const { left, right, edges } = await page.$eval("#picture", countLit);
    expect(Math.min(left, right)).toBeGreaterThan(80);
    expect(edges).toBe(0);

    for (const [name, cause] of [
      ["empty.pdb", "it is empty"],
      ["dna.pdb", "it has DNA or RNA, but no protein"],
      ["cut.pdb.gz", "its gzip data is damaged or cut short"],
    ]) {
      await choose(page, join(folder, name));
      expect(await seeNote(page, cause)).toMatchObject({ kind: "error" });
    }
    expect(await textOf(page, "#hint")).toContain("120 residues");
    expect(problems).toEqual([]);
    await page.close();
  });
};
