// What the tests of the demos' pages do as a visitor would.

export const textOf = (page, selector) => page.$eval(selector, ({ textContent }) => textContent);
export const choose = async (page, ...paths) => (await page.$("[type=file]")).uploadFile(...paths);
export const pictureOf = (page) => page.$eval("#picture", (canvas) => canvas.toDataURL());

export async function seeChange(page, cause = () => {}) {
  const before = await pictureOf(page);
  await cause();
  const differs = (before) => document.getElementById("picture").toDataURL() !== before;
  await page.waitForFunction(differs, { polling: 100 }, before);
}

/** Waits for a message with this text, and says what it is about and whether all of it is in the window. */
export async function seeNote(page, text) {
  const find = (text) => [...document.querySelectorAll(".note")].find((note) => note.textContent.includes(text));
  const note = await page.waitForFunction(find, { polling: 50 }, text);
  return note.evaluate((note) => {
    const { top, bottom } = note.getBoundingClientRect();
    const { id, className } = note.previousElementSibling;
    return { kind: note.classList[1], beside: id || className, isInView: top >= 0 && bottom <= innerHeight };
  });
}

/** A script for `site.open` that has each of the page's workers run `patch` before its own code. */
export const inWorkers = (patch) => `{
  const urlOf = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const patch = urlOf(${JSON.stringify(`(${patch})()`)});
  globalThis.Worker = class extends Worker {
    constructor(url, options) {
      super(urlOf('import "' + patch + '"; import "' + url + '";'), options);
    }
  };
}`;
