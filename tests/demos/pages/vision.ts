import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { expectWholePortrait, portrait } from "../photographs.ts";
import { chooseBytes, pixelsOf, shownControls, until } from "./media.js";

/** Puts a canvas in the camera's place. It is black until `isLit` is set. */
function fakeCamera() {
  navigator.mediaDevices.getUserMedia = async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 240, height: 320 });
    const context = canvas.getContext("2d");
    setInterval(() => {
      context.fillStyle = "black";
      context.fillRect(0, 0, 240, 320);
      context.fillStyle = "white";
      if (globalThis.isLit)
        for (let i = 0; i < 12; i++) context.fillRect(30 + 70 * (i % 3), 30 + 70 * (i >> 2), 30, 30);
    }, 30);
    globalThis.camera = canvas.captureStream();
    return camera;
  };
  const { play } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.play = function () {
    globalThis.video = this;
    return play.call(this);
  };
}

const follows = (page, count) =>
  until(page, (count) => document.getElementById("figures").textContent.endsWith(`followed${count}`), count);

export default (site) => {
  const folderWith = scratchFolders();

  test("it shows a whole portrait, tracks a camera that starts black, plays a video, and releases both", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=vision&backend=cpu", fakeCamera);
    const folder = folderWith();
    await shows("#figures", "Points followed");
    expect(await shownControls(page)).toEqual(["view", "source"]);
    await chooseBytes(page, folder, "bad.png", "no");
    await shows("#controls", "Cannot read bad.png: it is damaged");
    await chooseBytes(page, folder, "bad.mp4", "no");
    await shows("#controls", "Cannot read bad.mp4: it has no video");
    await chooseBytes(page, folder, "PORTRAIT.JPG", await portrait());
    await shows("#hint", "3000 × 4000");
    expectWholePortrait(...(await pixelsOf(page)));

    await page.click("#live");
    await shows("#hint", "Your video");
    await follows(page, 0);
    await page.evaluate(() => {
      globalThis.isLit = true;
      globalThis.recorder = new MediaRecorder(camera);
      recorder.start();
    });
    await follows(page, 24);
    const recording = await page.evaluate(async () => {
      await new Promise((resolve) => setTimeout(resolve, 300));
      recorder.stop();
      const { data } = await new Promise((resolve) => recorder.addEventListener("dataavailable", resolve));
      return [...new Uint8Array(await data.arrayBuffer())];
    });
    await page.click("#live");
    await shows("#hint", "The sample");
    expect(await page.evaluate(() => camera.getTracks()[0].readyState)).toBe("ended");

    await chooseBytes(page, folder, "squares.webm", Buffer.from(recording));
    await shows("#hint", "Your video");
    await follows(page, 24);
    await page.click("#pause");
    expect(await page.evaluate(() => video.paused)).toBe(true);
    await page.select("[name=view]", "edges");
    expect(await shownControls(page)).toEqual(["view", "level", "source"]);
    await page.click("#sample");
    expect(await page.evaluate(() => video.readyState)).toBe(0);
    expect(problems).toEqual([]);
    await page.close();
  });
};
