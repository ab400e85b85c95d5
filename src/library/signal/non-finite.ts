import type { Stream } from "brooklet";
import { kernelsOf } from "../shared/kernels.js";
import source from "./non-finite.br";
import type { Floats } from "./transform.js";

/** The results that one element of `search` covers. */
const GROUP = 16;

/**
 * Puts NaN and infinities where a sum of products has them. `finite` is the results from `start` on of convolving
 * `inputs`, the signals and a row of taps, with zeros in place of those.
 */
export function restoreNonFinite(finite: Floats, inputs: readonly Stream[], start: number): Floats {
  const terms = Math.min(...inputs.map(({ shape }) => shape[1]));
  // A long block holds as many numbers as a group of results has terms, so that two cover them.
  const shift = Math.max(4, Math.ceil(Math.log2(terms + GROUP) / 2));
  const { shortRanges, longRanges, search, restore } = kernelsOf(finite.device, source, { SHIFT: shift, GROUP });
  const blocksOf = ({ shape: [rows, n] }: Stream): number[] => [rows, Math.ceil(n / 2 ** shift)];
  const levels = inputs.flatMap((numbers) => {
    const ranges = shortRanges.over(blocksOf(numbers))(numbers);
    return [numbers, ranges, longRanges.over(blocksOf(ranges))(ranges)];
  });
  const [rows, length] = finite.shape;
  const codes = search.over([rows, Math.ceil(length / GROUP)])(start, ...levels);
  return restore(finite, codes).compute();
}
