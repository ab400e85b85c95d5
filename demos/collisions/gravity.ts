// Two galaxies, in which every star pulls every other. Summing all pairs of 100,000 stars would take 10¹⁰ terms a step.
// So their mass is spread on a mesh, and convolved there with the pull of a unit mass, by Fourier transforms.
import type { Device, Stream } from "brooklet";
import { scatterAdd } from "brooklet/algorithms";
import { fft2, ifft2, multiply } from "brooklet/signal";
import type { Simulation } from "../common/demo.ts";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { totalsOf, twoDiscs } from "./bodies.ts";

export const kernels = await kernelsAt(new URL("gravity.br", import.meta.url));

/** The mesh's side, in a galaxy's radii. Space wraps around at this, far outside the picture. */
const SIZE = 16;
const VIEW_HEIGHT = 4.4;
/** The pull stops growing within this distance, so the mesh needs no finer detail. */
const SOFTENING = 0.2;
/** The radius around which a galaxy's mass is gathered. */
const CORE = 0.12;
const DT = 0.02;
/** The kernels count all the stars' mass as 1. The figures count it as this, to be easier to read. */
const TOTAL_MASS = 1000;
const NO_HAND = [0, 0, 0];

/** Two of Kuzmin's discs, of mass 1 in all, bound so tightly that they meet and merge. Their stars go round in circles. */
function twoGalaxies(count: number): { star: number[]; mass: number; tint: number }[] {
  const seeds = twoDiscs(count);
  const density = (r: number): number => (r * r + CORE ** 2) ** -1.5;
  // The seeds are drawn in toward the centre, so each stands for an area in proportion to its radius.
  const weights = seeds.map(({ r }) => r * r * density(r * r));
  const total = weights.reduce((sum, weight) => sum + weight);
  return seeds.map(({ side, r, cos, sin }, i) => {
    const radius = r * r;
    const speed = radius * Math.sqrt(0.57 / (radius ** 2 + (CORE + SOFTENING) ** 2) ** 1.5);
    const place = [radius * cos + 1.5 * side, radius * sin + 0.8 * side];
    const velocity = [-speed * sin - 0.24 * side, speed * cos + 0.07 * side];
    return { star: [...place, ...velocity], mass: weights[i] / total, tint: 0.5 + side * (0.5 - 0.25 * radius) };
  });
}

export function galaxies(gpu: Device, count: number): Simulation {
  const { unitField, sharpen, share, collect, readField, kickAndDrift, kick, measure, toPixel, shine } = kernels(gpu);
  const nodes = bySpeed(gpu, 256, 256, 512);
  const mesh = [nodes, nodes];
  const [height, width] = pictureShape(gpu);
  const zoom = height / VIEW_HEIGHT;

  const initial = twoGalaxies(count);
  const stars = gpu.stream(initial.map(({ star }) => star));
  const masses = gpu.stream(initial.map(({ mass }) => mass));
  const tints = gpu.stream(initial.map(({ tint }) => tint));
  // The pull's x and y are the parts of one complex number, so one convolution gives both.
  const [pullSpectrum, potentialSpectrum] = unitField
    .over(mesh)(SIZE, SOFTENING)
    .map((field) => sharpen(fft2(field)));

  /** The field of all the stars at each of them, given the spectrum of a unit mass's field. */
  function fieldAtStars(spectrum: Stream): Stream {
    const [cells, shares] = share(stars, masses, SIZE, nodes);
    const sums = scatterAdd(gpu.zeros([nodes * nodes, 4]), cells, shares, { mode: "drop" });
    const mass = collect.over(mesh)(sums.reshape([...mesh, 4]));
    return readField(stars, ifft2(multiply(fft2(mass), spectrum)), SIZE);
  }

  function draw(): Stream {
    const [pixels, lights] = toPixel(stars, tints, [width, height], zoom);
    const sums = scatterAdd(gpu.zeros([height * width, 4]), pixels, lights, { mode: "drop" });
    // The more stars there are to a pixel, the fainter each is.
    const brightness = 0.45 * ((height * width) / count) ** 0.7;
    return shine.over([height, width])(sums.reshape([height, width, 4]), brightness);
  }

  const pulls = fieldAtStars(pullSpectrum);
  let hand = NO_HAND;
  return {
    state: { stars, masses, tints, pulls, pullSpectrum, potentialSpectrum },
    drag(x, y) {
      hand = [((x - 0.5) * width) / zoom, ((y - 0.5) * height) / zoom, 1];
    },
    frame() {
      kickAndDrift(stars, pulls, hand, DT, stars);
      pulls.write(fieldAtStars(pullSpectrum));
      kick(stars, pulls, DT, stars);
      hand = NO_HAND;
      return draw();
    },
    figures: () =>
      gpu.scope(async () => {
        const rows = measure(stars, masses, fieldAtStars(potentialSpectrum), SOFTENING);
        return { Stars: stars.shape[0], ...(await totalsOf(rows.mul(TOTAL_MASS))) };
      }),
    caption: () => "Drag to pull the stars. Left alone, they keep their total energy and momentum.",
  };
}
