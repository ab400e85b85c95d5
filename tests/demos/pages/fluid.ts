import { expect, test } from "vitest";
import { colourAt, pointOf } from "../picture.ts";

const STONE = [41, 48, 71, 255];

export default (site) => {
  test("the obstacle goes where it is dragged, and a drag elsewhere leaves dye", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=fluid&backend=cpu&jets=false");
    const seeAt = (x, y) => expect.poll(() => colourAt(page, x, y), { timeout: 60_000 });
    async function drag(from, to) {
      await page.mouse.move(...(await pointOf(page, ...from)));
      await page.mouse.down();
      await page.mouse.move(...(await pointOf(page, ...to)), { steps: 4 });
      await page.mouse.up();
    }
    await shows("#figures", "cpu");
    await seeAt(0.5, 0.5).toEqual(STONE);
    await drag([0.5, 0.5], [0.75, 0.25]);
    await seeAt(0.75, 0.25).toEqual(STONE);
    expect(await colourAt(page, 0.5, 0.5)).toEqual([9, 12, 22, 255]);
    // Paused, the dye stays where it was put.
    await page.click("#pause");
    await drag([0.2, 0.6], [0.3, 0.6]);
    await seeAt(0.3, 0.6).toSatisfy(([red]) => red > 150);
    expect([await colourAt(page, 0.75, 0.25), ...problems]).toEqual([STONE]);
    await page.close();
  });
};
