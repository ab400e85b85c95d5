import { ArgumentError, type DType, promoteTypes, type Stream } from "brooklet";
import { demand } from "../../shared/checks.js";
import { inDType, wideOf } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { planOf, sizeWith } from "./plan.js";
import { type Labels, parseSubscripts, type Sizes } from "./subscripts.js";
import { arranged, contracted, simplified, summed, type Term } from "./terms.js";

/** Planning takes time with the cube of this. */
const MAX_OPERANDS = 64;
/** A product on the way may hold this many times the numbers of the largest operand or the result, or `MIN_ROOM` numbers. */
const MAX_GROWTH = 2;
const MIN_ROOM = 2 ** 20;

/** Does the job for each half of a label's range, and joins or adds the two results. */
function inHalves(terms: readonly Term[], output: Labels, sizes: Sizes, room: number, label: string): Stream {
  const gpu = terms[0].data.device;
  const size = sizes.get(label) as number;
  const half = (start: number, end: number): Stream => {
    const parts = terms.map(({ data, labels }) => {
      const at = (index: number): (number | null)[] => labels.map((each) => (each === label ? index : null));
      return { data: data.slice(at(start), at(end)), labels };
    });
    return evaluate(parts, output, new Map(sizes).set(label, end - start), room).compute();
  };
  const halves = [gpu.scope(() => half(0, size >> 1)), gpu.scope(() => half(size >> 1, size))];
  if (output.includes(label)) return gpu.concatenate(halves, output.indexOf(label));
  return gpu.stack(halves).reshape([2, -1]).sum(0).reshape(halves[0].shape);
}

/** Multiplies the terms in pairs, with no product of more than `room` numbers. */
function evaluate(given: readonly Term[], output: Labels, sizes: Sizes, room: number): Stream {
  const steps = planOf(
    given.map(({ labels }) => labels),
    output,
    sizes,
  );
  const oversized = steps.find(({ kept }) => sizeWith(kept, sizes) > room);
  if (oversized) {
    const longest = oversized.kept.reduce((a, b) => (sizeWith([b], sizes) > sizeWith([a], sizes) ? b : a));
    return inHalves(given, output, sizes, room, longest);
  }
  let terms = given;
  for (const { pair, kept } of steps) {
    const [a, b] = pair.map((i) => terms[i]);
    terms = [...terms.filter((_, i) => !pair.includes(i)), a.data.device.scope(() => contracted(a, b, kept))];
    // A long chain holds only the products that it still needs.
    for (const term of [a, b]) if (!given.includes(term)) term.data.dispose();
  }
  return arranged(terms[0], output);
}

/** As in matmul: 32 bits at least, and float64 for int64. */
function commonDType(operands: readonly Stream[]): DType {
  const common = wideOf(operands.map(({ dtype }) => dtype).reduce(promoteTypes));
  return common === "int64" ? "float64" : common;
}

function sumOfProducts(subscripts: string, operands: readonly Stream[]): Stream {
  const gpu = operands[0].device;
  const { inputs, output, sizes } = parseSubscripts(
    subscripts,
    operands.map(({ shape }) => shape),
  );
  const onlyMoves = operands.length === 1 && sizes.size === output.length;
  const dtype = onlyMoves ? operands[0].dtype : commonDType(operands);
  if (operands.some(({ size }) => size === 0))
    return gpu.zeros(
      output.map((label) => sizeWith([label], sizes)),
      dtype,
    );
  return gpu.scope(() => {
    const simple = operands.map((operand, i) => simplified(inDType(operand, dtype), inputs[i]));
    // A label that only one operand has is summed over at once.
    const terms = simple.map((term) =>
      summed(term, [...output, ...simple.flatMap((other) => (other === term ? [] : other.labels))]),
    );
    const largest = Math.max(sizeWith(output, sizes), ...terms.map(({ data }) => data.size));
    return evaluate(terms, output, sizes, Math.max(MAX_GROWTH * largest, MIN_ROOM));
  });
}

/**
 * A sum of products in Einstein's notation, such as `einsum("ij,jk->ik", a, b)` for the matrix product. Each letter labels an
 * axis, and those that the result lacks are summed over.
 */
export function einsum(subscripts: string, ...operands: Stream<"float32">[]): Stream<"float32">;
export function einsum(subscripts: string, ...operands: Data[]): Stream;
export function einsum(subscripts: string, ...operands: Data[]): Stream {
  demand(typeof subscripts === "string", "einsum", "subscripts", `a string such as "ij,jk->ik"`, subscripts);
  if (operands.length < 1 || operands.length > MAX_OPERANDS)
    throw new ArgumentError(`einsum takes 1 to ${MAX_OPERANDS} operands, but is given ${operands.length}`);
  const named = Object.fromEntries(operands.map((operand, i) => [`operand ${i}`, operand]));
  return withStreams("einsum", named, (streams) => sumOfProducts(subscripts, Object.values(streams)));
}
