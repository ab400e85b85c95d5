import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { box, polygon, U } from "../files/meshes.ts";
import { choose } from "../visitor.ts";

const folderWith = scratchFolders();

/** The picture as rows of text, with "#" for the red model and "." for the rest. */
function silhouetteOf(canvas) {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const mark = (i) => (data[4 * i] > 1.15 * data[4 * i + 1] + 15 ? "#" : ".");
  return Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => mark(y * width + x)).join(""),
  );
}

export default (site) => {
  test("a cube with a loose edge is whole, the zoom enlarges it, and a concave face keeps its notch", async () => {
    const folder = folderWith({ "Cube.OBJ": box(), "u.obj": polygon(U) });
    const { page, problems, shows } = await site.open("demo.html?name=raytracer&backend=cpu&gloss=0");
    const load = async (name) => {
      await choose(page, join(folder, name));
      await shows("#hint", name);
    };
    /** Waits for the noise to clear. */
    const silhouette = async () => {
      await page.waitForFunction(() =>
        /Paths a pixel([2-9]\d|\d{3})/.test(document.getElementById("figures").textContent),
      );
      return page.$eval("#picture", silhouetteOf);
    };
    await shows("#hint", "teapot");

    await load("u.obj");
    expect((await silhouette()).filter((row) => /#{6}\.{8,}#{6}/.test(row)).length).toBeGreaterThan(15);

    await load("Cube.OBJ");
    await shows("#figures", "Triangles12");
    const rows = await silhouette();
    expect(rows.filter((row) => /#{10}/.test(row)).length).toBeGreaterThan(rows.length / 2);
    expect([rows[0], rows.at(-1), ...rows.map((row) => row.slice(0, 3) + row.slice(-3))].join()).not.toContain("###");

    await page.focus("#controls [name=zoom]");
    await page.keyboard.press("End");
    await page.waitForFunction(`/#{40}/.test((${silhouetteOf})(document.getElementById("picture")).at(-1))`);
    expect(problems).toEqual([]);
    await page.close();
  });
};
