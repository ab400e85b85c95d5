import { expect, test } from "vitest";
import { version } from "../../../package.json";
import { inWorkers, seeNote, textOf } from "../visitor.ts";

const reportOf = async (page) => JSON.parse(await textOf(page, "#report"));
const isIdle = () => !document.querySelector("#panel :disabled, #panel progress:not([hidden])");

export default (site) => {
  test("it passes, charts its speed, and shows its report where there is no clipboard", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=your-gpu&backend=cpu", () => {
      delete Navigator.prototype.clipboard;
    });
    await shows("#figures", "passes");
    await shows("#report", '"Result": "passes"');
    await page.click("#measure");
    await shows("#gains", "signal search");
    await page.click("#copy");
    expect(await seeNote(page, "no clipboard")).toEqual({ kind: "error", beside: "copy", isInView: true });
    expect(await reportOf(page)).toMatchObject({
      Result: "passes",
      Brooklet: version,
      Browser: await page.browser().userAgent(),
      System: expect.stringMatching(/\w/),
      timings: { length: 5 },
    });
    expect(problems).toEqual([]);
    await page.close();
  });

  test("a speed test that fails is in the report, and a switch stops one that runs", async () => {
    const { page, shows } = await site.open("demo.html?name=your-gpu&backend=cpu");
    await shows("#figures", "passes");
    await shows("#report", '"Result": "passes"');
    await page.workers()[0].evaluate(() => {
      Math.abs = () => {
        throw new RangeError("out of order");
      };
    });
    await page.click("#measure");
    expect(await seeNote(page, "out of order")).toMatchObject({ kind: "error", beside: "measure" });
    expect(await reportOf(page)).toMatchObject({
      Result: "fails",
      Errors: { "Compare with JavaScript": "RangeError: out of order" },
    });
    await page.workers()[0].evaluate(() => {
      Math.abs = () => {
        for (;;);
      };
    });
    await page.click("#measure");
    expect(await page.evaluate(isIdle)).toBe(false);
    await page.click("[name=backend][value=webgl2]");
    await page.waitForFunction(isIdle);
    expect((await reportOf(page)).Errors).toEqual({});
    await page.close();
  });

  test("it fails on a context that gives wrong answers, and compares with GLSL", async () => {
    const wrongFloor = () => {
      const { shaderSource } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.shaderSource = function (shader, text) {
        return shaderSource.call(this, shader, text.replaceAll("floor(", "trunc("));
      };
    };
    const { page, shows } = await site.open("demo.html?name=your-gpu", inWorkers(wrongFloor));
    await shows("#figures", "fails: floor");
    await page.click("#compare");
    await shows("#costs", "matmul");
    expect(await textOf(page, "#costs")).toMatch(/^a \* x \+ y[\d.]+×precision: "fast"[\d.]+×/);
    expect((await reportOf(page)).Result).toBe("fails");
    await page.close();
  });
};
