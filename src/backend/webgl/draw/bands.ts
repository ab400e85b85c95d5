// Cuts a draw into bands: by page, and further until the textures that each band reads fit the samplers.

import { memo } from "../../../base/memo.js";
import { times } from "../../../base/times.js";
import { STACKED } from "../../../emit/glsl/printer.js";
import { LimitError } from "../../../errors.js";
import { Ranges } from "../../../ir/analysis/ranges.js";
import { bufferOf, type Launch, requireBuffer } from "../../launch.js";
import { exactly, sourceRanges } from "../compile/launch-ranges.js";
import type { Plan } from "../compile/plan.js";
import type { Extent } from "../memory/extent.js";
import type { Texture } from "../memory/textures.js";
import type { Viewport } from "../state/cache.js";

/** Whole rows of a page, or part of one row. */
export interface Band extends Viewport {
  readonly page: number;
  /** By slot: the first of its textures that is bound. */
  readonly firstParts: readonly number[];
}

export interface Banding {
  readonly bands: readonly Band[];
  /** By slot: how many of its textures are bound at once, or 0 if it has one page. */
  readonly spans: readonly number[];
}

const NONE: readonly number[] = [];
/** Past this many bands for each texture, it is cheaper to bind more textures at once. */
const MAX_BANDS_A_PART = 4;
const MAX_BANDS = 2 ** 17;

export function pageBands({ width, height, pages }: Extent, fragments: number): Band[] {
  const band = (page: number): Band => {
    const rows = Math.min(height, Math.ceil(fragments / width) - page * height);
    return { page, left: 0, bottom: 0, columns: width, rows, firstParts: NONE };
  };
  return pages === 1 ? [band(0)] : times(pages, band);
}

/** The parts of bands that lie from the texel `first` up to the texel `end`. */
export function clip(bands: readonly Band[], extent: Extent, [first, end]: readonly [number, number]): Band[] {
  const { width, height } = extent;
  const [top, last] = [Math.floor(first / width), Math.floor(end / width)];
  // The first row, the rows between and the last row, as their bounds.
  const boxes = [
    [top, top + 1, first % width, top === last ? end % width : width],
    [top + 1, last, 0, width],
    [Math.max(last, top + 1), last + 1, 0, end % width],
  ];
  if (first % width === 0 && top < last) boxes.splice(0, 2, [top, last, 0, width]);
  return bands.flatMap((band) =>
    boxes.flatMap(([fromRow, toRow, fromColumn, toColumn]) => {
      const bottom = Math.max(band.bottom, fromRow - band.page * height);
      const left = Math.max(band.left, fromColumn);
      const rows = Math.min(band.bottom + band.rows, toRow - band.page * height) - bottom;
      const columns = Math.min(band.left + band.columns, toColumn) - left;
      return rows > 0 && columns > 0 ? { ...band, bottom, left, rows, columns } : [];
    }),
  );
}

function halves(band: Band): Band[] {
  const [start, size] = band.rows > 1 ? (["bottom", "rows"] as const) : (["left", "columns"] as const);
  // Pages hold a power of two of texels, so cuts at one are the likeliest to fall between pages.
  const first = 2 ** Math.floor(Math.log2(band[size] - 1));
  return [
    { ...band, [size]: first },
    { ...band, [start]: band[start] + first, [size]: band[size] - first },
  ];
}

/** Finds which textures of each paged operand a band reads. */
class PageAnalysis {
  /** By slot: its textures, or 0 if it is not read. */
  readonly parts: number[];

  constructor(
    readonly plan: Plan,
    readonly launch: Launch<Texture>,
    readonly extent: Extent,
    readonly fragments: number,
  ) {
    const isRead = (slot: number): boolean => plan.fetches.some((fetch) => fetch.slot === slot);
    this.parts = launch.operands.map((operand, slot) => (isRead(slot) ? requireBuffer(operand).parts.length : 0));
  }

  /**
   * Bands that each read at most `spans` textures of each slot. Where one fragment needs more, or the bands would be
   * more than `most`, it gives the spans that are wanted instead.
   */
  cut(spans: readonly number[], most: number): { bands: Band[] } | { wanted: number[]; isNeeded: boolean } {
    const bands: Band[] = [];
    const pending = pageBands(this.extent, this.fragments).reverse();
    for (let band = pending.pop(); band; band = pending.pop()) {
      const first = (band.page * this.extent.height + band.bottom) * this.extent.width + band.left;
      if (first >= this.fragments) continue;
      const reach = this.#reach(first, Math.min(first + band.rows * band.columns, this.fragments) - 1);
      const needs = reach.map(([low, high], slot) => (spans[slot] ? Math.max(high - low + 1, spans[slot]) : 0));
      if (needs.every((need, slot) => need === spans[slot]))
        bands.push({ ...band, firstParts: reach.map(([low]) => low) });
      else if (band.rows * band.columns === 1) return { wanted: needs, isNeeded: true };
      else if (bands.length > most)
        return { wanted: needs.map((need, slot) => Math.min(need, spans[slot] + 1)), isNeeded: false };
      else pending.push(...halves(band).reverse());
    }
    return { bands };
  }

  /** By slot: the first and last texture that these fragments may read. */
  #reach(first: number, last: number): [number, number][] {
    const { plan, launch, parts } = this;
    const ranges = new Ranges(plan.body, sourceRanges(plan, launch, [first, last], exactly));
    const reach = parts.map((count): [number, number] => [Math.max(count - 1, 0), 0]);
    for (const { slot, args } of plan.fetches) {
      if (parts[slot] < 2) continue;
      const { width, height, layers } = requireBuffer(launch.operands[slot]);
      const [low, high] = (args.length > 0 ? ranges.of(args[0]) : [first, last]).map((texel) =>
        Math.floor(texel / (width * height * (layers || 1))),
      );
      reach[slot] = [
        Math.max(Math.min(reach[slot][0], low), 0),
        Math.min(Math.max(reach[slot][1], high), parts[slot] - 1),
      ];
    }
    return reach;
  }
}

const cached = memo<Plan>();

/** Each sampler that a fetch has to choose among slows it, so the fewest that will do are bound. */
export function findBands(
  plan: Plan,
  launch: Launch<Texture>,
  extent: Extent,
  fragments: number,
  samplers: number,
): Banding {
  const buffers = launch.operands.map(bufferOf);
  const hasStack = buffers.some((buffer) => buffer?.depth);
  const withStacks = ({ bands, spans }: Banding): Banding => ({
    bands,
    spans: hasStack ? buffers.map((buffer, slot) => (buffer?.depth ? STACKED : (spans[slot] ?? 0))) : spans,
  });
  if (!buffers.some((buffer) => buffer && buffer.pages > 1))
    return withStacks({ bands: pageBands(extent, fragments), spans: NONE });
  const numbers = plan.uniforms.filter(({ type }) => type !== "float").map(sourceRanges(plan, launch, [0, 0], exactly));
  const key = `${fragments} ${extent.width} ${extent.height} ${numbers} ${buffers.map((buffer) => buffer?.pages)}`;
  return withStacks(cached(plan, key, () => fitBands(new PageAnalysis(plan, launch, extent, fragments), samplers)));
}

function fitBands(analysis: PageAnalysis, samplers: number): Banding {
  const { parts, extent, fragments } = analysis;
  const { operands, kernel } = analysis.launch;
  const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
  let spans = parts.map((count) => Math.min(count, 1));
  let most = MAX_BANDS_A_PART * (extent.pages + Math.max(...parts));
  for (;;) {
    const isAll = sum(spans) === sum(parts);
    const found = isAll ? { bands: pageBands(extent, fragments) } : analysis.cut(spans, most);
    if ("bands" in found)
      return { ...found, spans: spans.map((span, slot) => ((bufferOf(operands[slot])?.pages ?? 1) > 1 ? span : 0)) };
    if (sum(found.wanted) <= samplers) spans = found.wanted;
    else if (!found.isNeeded && most < MAX_BANDS) most = MAX_BANDS;
    else {
      throw new LimitError(
        `the kernel '${kernel.name}' may read ${sum(found.wanted)} textures for one element, and this GPU has ${samplers} samplers; gather from smaller streams`,
      );
    }
  }
}
