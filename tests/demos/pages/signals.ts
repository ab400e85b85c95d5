import { expect, test } from "vitest";
import { scratchFolders } from "../../support/process.ts";
import { brightest, markOf, tone, wavOf } from "../sounds.ts";
import { chooseBytes, pixelsOf, shownControls, until } from "./media.js";

/** Puts a tone of 4 kHz in the microphone's place, and notes each piece of sound that is played. */
function fakeAudio() {
  navigator.mediaDevices.getUserMedia = async () => {
    const context = new AudioContext();
    const source = new OscillatorNode(context, { frequency: 4000 });
    source.start();
    globalThis.microphone = source.connect(new MediaStreamAudioDestinationNode(context)).stream;
    return microphone;
  };
  globalThis.pieces = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (time) {
    pieces.push({ time, source: this });
    start.call(this, time);
  };
}

/** As in Firefox with no sound device, audio never starts. The page's clock runs fast, to cut the wait short. */
function removeSpeakers() {
  Object.defineProperties(AudioContext.prototype, { state: { value: "suspended" }, currentTime: { value: 0 } });
  const now = performance.now.bind(performance);
  performance.now = () => 50 * now();
}

const labelsOf = (page) =>
  page.$$eval("#labels span", (all) =>
    all.map(({ textContent, style }) => ({
      text: textContent,
      x: Number.parseFloat(style.left) / 100,
      y: Number.parseFloat(style.top) / 100,
    })),
  );

const isSilent = (page) => until(page, () => pieces.at(-1).source.context.state === "closed");

/** The right channel of two pieces that overlap, added up as the speakers do. It waits for such a pair. */
async function heard(page) {
  const joined = await until(page, () => {
    const i = pieces.findIndex(({ time, source }, i) => pieces[i + 1]?.time < time + source.buffer.duration);
    if (i < 0) return undefined;
    const sum = [];
    for (const { time, source } of pieces.slice(i, i + 2)) {
      const offset = Math.round((time - pieces[i].time) * 16000);
      for (const [k, x] of source.buffer.getChannelData(1).entries()) sum[offset + k] = (sum[offset + k] ?? 0) + x;
    }
    return sum;
  });
  return joined.jsonValue();
}

export default (site) => {
  const folderWith = scratchFolders();

  test("it plots and plays a stereo file, mutes and releases the microphone, and hides both from the radar", async () => {
    const { page, problems, shows } = await site.open("demo.html?name=signals&backend=cpu&cutoff=5000", fakeAudio);
    const folder = folderWith();
    await page.setViewport({ width: 1366, height: 660 });
    await shows("#labels", "8 kHz");
    for (const id of ["#listen", "#hint"])
      expect(await page.$eval(id, (one) => one.getBoundingClientRect().bottom)).toBeLessThan(660);
    await chooseBytes(page, folder, "bad.wav", "no");
    await shows("#controls", "Cannot read bad.wav: it is damaged");
    await chooseBytes(page, folder, "right.wav", await wavOf(10, (t) => [0, tone(2000, t) + tone(7000, t)]));
    await shows("#labels", "Right");
    const picture = await pixelsOf(page);
    const line = brightest(...picture, { x: 0.5, y: [0.52, 0.88] });
    expect(Math.abs(line.y - markOf(await labelsOf(page), "2 kHz").y)).toBeLessThan(1 / 320);
    expect(brightest(...picture, { x: 0.5, y: [0.06, 0.42] }).red).toBe(9);

    expect(await page.evaluate(() => pieces.length)).toBe(0);
    await page.click("#listen");
    // In a pure tone of 2 kHz at 16 kHz, samples two apart are a sine and a cosine. A click or the high tone would show.
    const sound = (await heard(page)).slice(128, -128);
    const amplitudes = sound.slice(2).map((x, i) => Math.hypot(x, sound[i]));
    expect(Math.max(...amplitudes.map((amplitude) => Math.abs(amplitude - 0.4)))).toBeLessThan(0.005);
    await page.click("#pause");
    await isSilent(page);
    await page.click("#pause");
    await until(page, () => pieces.at(-1).source.context.state === "running");
    await page.select("[name=view]", "radar");
    await shows("#labels", "20 µs");
    await isSilent(page);
    expect(await shownControls(page)).toEqual(["view"]);
    expect(await page.$eval("#listen", (button) => button.checkVisibility())).toBe(false);

    await page.select("[name=view]", "sound");
    await shows("#labels", "Right");
    await page.click("#listen");
    await page.click("#live");
    await shows("#listen", "Muted");
    await isSilent(page);
    await until(page, () => !document.getElementById("labels").textContent.includes("Right"));
    const { y } = markOf(await labelsOf(page), "4 kHz");
    await expect
      .poll(async () => brightest(...(await pixelsOf(page)), { x: 0.93, y }).red, { timeout: 60_000 })
      .toBeGreaterThan(255);
    await page.click("#live");
    await shows("#listen", "Hear");
    expect(await page.evaluate(() => microphone.getTracks()[0].readyState)).toBe("ended");

    await page.evaluate(removeSpeakers);
    await page.click("#listen");
    await shows("#controls", "The browser cannot play sound");
    await shows("#listen", "Hear");
    expect(problems).toEqual([]);
    await page.close();
  });
};
