import { expect, test } from "vitest";
import { colourAt, figuresOf } from "../picture.ts";

export default (site) => {
  test("100,000 particles or stars run on a dark ground, with their energy and momentum", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=collisions&backend=cpu&count=100000");
    await shows("#figures", "Particles100,000");
    // Each has the speed 0.13, and half go each way.
    expect(await figuresOf(page)).toMatchObject({
      "Total energy": `${Math.round(1e5 * 0.13 ** 2) / 2}`,
      Momentum: "0",
    });
    expect(await colourAt(page, 0.02, 0.02)).toEqual([9, 12, 22, 255]);
    await page.select("[name=scene]", "gravity");
    await shows("#figures", "Stars100,000");
    const figures = await figuresOf(page);
    expect(Number(figures["Total energy"])).toBeLessThan(0);
    expect([figures.Momentum, ...problems]).toEqual(["0"]);
    await page.close();
  });
};
