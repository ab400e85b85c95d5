import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/process.ts";
import { choose } from "../visitor.ts";
import { shownControls } from "./media.js";

export default (site) => {
  test("it joins the visitor's photographs, and shows only the controls that apply", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=panorama&backend=cpu");
    const load = async (...files) => choose(page, ...files.map((file) => join(ROOT, file)));
    const [left, right] = ["left", "right"].map((side) => `demos/jobs/data/raccoon-${side}.jpg`);
    await shows("#figures", "Error");
    await load(left);
    await shows("#controls", "choose two photographs at once");
    await load(left, "tests/reference/photos/camera.jpg");
    await shows("#controls", "do not seem to overlap");
    expect(await shownControls(page)).toEqual(["view", "blends", "turn", "zoom", "photographs"]);
    await load(left, right);
    await shows("#hint", "Your two photographs");
    await page.select("[name=view]", "matches");
    await shows("#legend", "thrown out");
    expect(await shownControls(page)).toEqual(["view", "photographs"]);
    await page.click("#sample");
    await shows("#figures", "Error");
    expect(await shownControls(page)).toEqual(["view", "turn", "zoom", "photographs"]);
    expect(problems).toEqual([]);
    await page.close();
  });
};
