import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { choose, inWorkers, pictureOf, seeChange, seeNote, textOf } from "../visitor.ts";

const folderWith = scratchFolders();
const notesOf = (page) => page.$$eval(".note", (notes) => notes.map(({ textContent }) => textContent));
const framesPass = (page, count) =>
  page.evaluate(async (count) => {
    for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
  }, count);

/** Counts the pictures that the page draws. */
function countPictures() {
  const { drawImage } = CanvasRenderingContext2D.prototype;
  globalThis.pictures = 0;
  CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    globalThis.pictures++;
    drawImage.apply(this, args);
  };
}

export default (site) => {
  test("a bad file's message is in view beside its control, and the same file loads once it is corrected", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=raytracer&backend=cpu");
    await page.setViewport({ width: 1366, height: 660 });
    await shows("#figures", "cpu");
    const path = join(folderWith({ "<b>Flat.OBJ": "nothing" }), "<b>Flat.OBJ");
    await choose(page, path);
    expect(await seeNote(page, "Cannot read <b>Flat.OBJ")).toEqual({ kind: "error", beside: "file", isInView: true });
    // A browser reports no change while the input holds a file of that name.
    expect(await page.$eval("[type=file]", ({ files }) => files.length)).toBe(0);
    await seeChange(page);
    writeFileSync(path, "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n");
    await choose(page, path);
    expect(await seeNote(page, "Loaded <b>Flat.OBJ")).toMatchObject({ kind: "success" });
    expect(await notesOf(page)).toHaveLength(1);
    const isFlat = () => [...document.querySelectorAll("#figures div")].some((row) => row.textContent === "Triangles1");
    await page.waitForFunction(isFlat);
    // The next back end gets the file as it was chosen.
    writeFileSync(path, "edited since");
    await page.click("[name=backend][value=rgba8]");
    await page.click("[name=backend][value=cpu]");
    await page.waitForFunction(() => progress.hidden && location.search.includes("cpu"));
    await seeChange(page);
    await page.waitForFunction(isFlat);
    await page.click("#sample");
    await page.waitForFunction(`!(${isFlat})()`);
    expect([...problems, ...(await notesOf(page))]).toEqual([]);
    await page.close();
  });

  test("a change while paused gives one redraw, and settings come back after Back", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=fluid&backend=cpu&viscosity=9", countPictures);
    await shows("#figures", "cpu");
    await page.click("#pause");
    await seeChange(page, () => page.click("#restart"));
    // A frame that was under way at the pause may come before the restart's.
    await page.waitForFunction(() => document.getElementById("progress").hidden);
    await framesPass(page, 10);
    const [before, picture] = [await page.evaluate(() => pictures), await pictureOf(page)];
    await (await page.$("[name=rock]")).press("End");
    await page.waitForFunction((before) => pictures > before, {}, before);
    await framesPass(page, 10);
    expect(await page.evaluate(() => pictures)).toBe(before + 1);
    expect(await pictureOf(page)).not.toBe(picture);

    await page.click("[name=jets]");
    await page.waitForFunction(() => location.search.includes("jets=false"));
    const values = () =>
      page.$$eval("#controls input", (all) =>
        all.map((input) => (input.type === "range" ? input.value : input.checked)),
      );
    const chosen = await values();
    await page.goto("about:blank");
    await page.goBack();
    await page.reload();
    await shows("#figures", "cpu");
    // The address asked for a viscosity that the slider does not have.
    expect(chosen).toEqual(["0", "0.25", false]);
    expect(await values()).toEqual(chosen);
    expect(problems).toEqual([]);
    await page.close();
  });

  test("a worker that is stuck shows progress, and the page can still switch its back end", async () => {
    const neverLinks = () => {
      WebGL2RenderingContext.prototype.linkProgram = () => {
        for (;;);
      };
    };
    const { page, problems, shows } = await site.open("demo.html?name=playground&backend=cpu", inWorkers(neverLinks));
    await shows("#figures", "cpu");
    await page.click("[name=backend][value=webgl2]");
    await page.waitForFunction(
      () => getComputedStyle(document.getElementById("progress")).opacity === "1" && !progress.hidden,
    );
    await page.click("#pause");
    expect(await textOf(page, "#pause")).toBe("Play");
    await page.click("[name=backend][value=rgba8]");
    await shows("#figures", "webgl1, RGBA8");
    await page.waitForFunction(() => progress.hidden && location.search.includes("backend=rgba8"));
    expect(problems).toEqual([]);
    await page.close();
  });

  test("a demo starts again after its context is lost", async () => {
    const remembersContext = () => {
      const { drawArrays } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.drawArrays = function (...args) {
        globalThis.drawing = this;
        return drawArrays.apply(this, args);
      };
    };
    const { page, problems, shows } = await site.open("demo.html?name=playground", inWorkers(remembersContext));
    await shows("#figures", "webgl2");
    const next = new Promise((resolve) => page.once("workercreated", resolve));
    await page
      .workers()[0]
      .evaluate(() => void setTimeout(() => drawing.getExtension("WEBGL_lose_context").loseContext()));
    await next;
    await seeChange(page);
    expect([...problems, ...(await notesOf(page))]).toEqual([]);
    await page.close();
  });

  test("a camera can be stopped while it is still opening", async () => {
    const slowCamera = () => {
      globalThis.camera = document.createElement("canvas").captureStream();
      navigator.mediaDevices.getUserMedia = () =>
        new Promise((resolve) => {
          globalThis.allow = () => resolve(camera);
        });
      HTMLMediaElement.prototype.play = async function () {
        Object.defineProperty(this, "videoWidth", { value: 1 });
      };
    };
    const { page, problems, shows } = await site.open("demo.html?name=vision&backend=cpu", slowCamera);
    await shows("#controls", "Use the camera");
    await page.click("#live");
    expect(await textOf(page, "#live")).toBe("Stop the camera");
    await page.click("#live");
    await page.evaluate(() => allow());
    await page.waitForFunction(() => camera.getTracks()[0].readyState === "ended");
    expect([await textOf(page, "#live"), ...problems, ...(await notesOf(page))]).toEqual(["Use the camera"]);
    await page.close();
  });
};
