// What the pages that take photographs and sounds have in common.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { choose } from "../visitor.ts";

export async function chooseBytes(page, folder, name, bytes) {
  writeFileSync(join(folder, name), bytes);
  await choose(page, join(folder, name));
}

/** The picture's RGBA bytes, and its `[height, width]`. */
export async function pixelsOf(page) {
  const url = await page.$eval("#picture", (canvas) => canvas.toDataURL());
  const { data, info } = await sharp(Buffer.from(url.split(",")[1], "base64"))
    .raw()
    .toBuffer({ resolveWithObject: true });
  return [data, [info.height, info.width]];
}

/** The names of the controls on show. */
export const shownControls = (page) =>
  page.$$eval("#controls [name]", (all) =>
    all.filter((one) => one.parentNode.checkVisibility()).map(({ name }) => name),
  );

export const until = (page, condition, ...args) => page.waitForFunction(condition, { polling: 50 }, ...args);
