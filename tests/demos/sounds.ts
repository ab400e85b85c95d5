// Sounds for the signals demo's tests, and ways to read its plots, in Node and in a page.
import { createDevice } from "brooklet";
import { writeWav } from "brooklet/io";

export const tone = (hertz, t) => 0.4 * Math.sin(2 * Math.PI * hertz * t);

/** The bytes of a 16-bit WAV file at 44.1 kHz. `sampleAt(t)` gives each channel's value. */
export async function wavOf(seconds, sampleAt) {
  using cpu = await createDevice({ backend: "cpu" });
  const frames = Array.from({ length: 44100 * seconds }, (_, i) => sampleAt(i / 44100));
  const samples = Int16Array.from(frames.flat(), (x) => 32767 * x);
  return await writeWav(null, 44100, cpu.stream(samples, [frames.length, frames[0].length]));
}

/** The place of the last label with this text, which in stereo is the right channel's. */
export const markOf = (labels, text) => labels.findLast((label) => label.text === text);

/** The reddest place on a line across a picture, in shares of it, and how red that is. One of `x` and `y` is a range. */
export function brightest(pixels, [height, width], { x, y }) {
  const span = (shares, size) => [shares].flat().map((share) => Math.floor(share * size));
  const [[left, right = left], [top, bottom = top]] = [span(x, width), span(y, height)];
  let best = { red: -1 };
  for (let row = top; row <= bottom; row++)
    for (let column = left; column <= right; column++) {
      const [red, green] = [0, 1].map((channel) => pixels[4 * (row * width + column) + channel]);
      // Past coral, only the green still grows.
      const level = red === 255 ? red + green : red;
      if (level > best.red) best = { red: level, x: (column + 0.5) / width, y: (row + 0.5) / height };
    }
  return best;
}
