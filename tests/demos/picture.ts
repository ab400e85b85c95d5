// Points at a demo's picture, and reads it and its figures. Places are in shares of the picture.

/** Where a place is in the window. */
export async function pointOf(page, x, y) {
  const box = await (await page.$("#picture")).boundingBox();
  return [box.x + x * box.width, box.y + y * box.height];
}

export const colourAt = (page, x, y) =>
  page.$eval(
    "#picture",
    (canvas, x, y) => [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data],
    x,
    y,
  );

export const figuresOf = (page) =>
  page.$$eval("#figures dt", (names) =>
    Object.fromEntries(names.map((name) => [name.textContent, name.nextSibling.textContent])),
  );
