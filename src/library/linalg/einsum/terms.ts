// What einsum does to streams whose axes have labels. All of it must be called in a scope.

import { type Stream, sizeOf } from "brooklet";
import { isFloat } from "../../shared/dtypes.js";
import { matmul } from "../matmul.js";
import type { Labels } from "./subscripts.js";

export interface Term {
  readonly data: Stream;
  readonly labels: Labels;
}

const sizesIn = ({ data, labels }: Term, wanted: Labels): number[] =>
  wanted.map((label) => data.shape[labels.indexOf(label)] ?? 1);

/** The axes in the order `wanted`, which has all of the term's labels. One that the term lacks gets the size 1. */
export function arranged(term: Term, wanted: Labels): Stream {
  const order = wanted.map((label) => term.labels.indexOf(label)).filter((axis) => axis >= 0);
  return (order.every((axis, i) => axis === i) ? term.data : term.data.transpose(order)).reshape(sizesIn(term, wanted));
}

/** Drops the axes of size 1, which lets them broadcast. Of axes with the same label, it takes the diagonal. */
export function simplified(given: Stream, names: Labels): Term {
  let [data, labels] = [given.squeeze(), names.filter((_, axis) => given.shape[axis] !== 1)];
  for (;;) {
    const second = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
    if (second < 0) return { data, labels };
    const first = labels.indexOf(labels[second]);
    const rest = [...labels.keys()].filter((axis) => axis !== first && axis !== second);
    const [size, others] = [data.shape[first], rest.map((axis) => data.shape[axis])];
    data = data
      .transpose([first, second, ...rest])
      .reshape([size * size, ...others])
      .slice(0, null, size + 1);
    labels = [first, ...rest].map((axis) => labels[axis]);
  }
}

/** Sums over the labels that are not `kept`. */
export function summed(term: Term, kept: Labels): Term {
  const axes = [...term.labels.keys()].filter((axis) => !kept.includes(term.labels[axis]));
  if (axes.length === 0) return term;
  const labels = term.labels.filter((label) => kept.includes(label));
  // With an axis left over, a sum of integers keeps its 32 bits, as a product of matrices does.
  const data = labels.length > 0 ? term.data.sum(axes) : term.data.reshape([1, -1]).sum(1).reshape([]);
  return { data, labels };
}

/** A term as a batch of matrices, and whether they are transposed. That saves moving the numbers, if they lie so. */
function matrices(term: Term, batch: Labels, rows: Labels, columns: Labels): [Stream, boolean] {
  const isSwapped = rows.length * columns.length > 0 && `${term.labels}` === `${[...batch, ...columns, ...rows]}`;
  const groups = isSwapped ? [batch, columns, rows] : [batch, rows, columns];
  return [arranged(term, groups.flat()).reshape(groups.map((group) => sizeOf(sizesIn(term, group)))), isSwapped];
}

/** The product of two terms, summed over the labels that they share and that are not `kept`. Each other label is kept. */
export function contracted(a: Term, b: Term, kept: Labels): Term {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const [rows, columns] = [a, b].map(({ labels }) => labels.filter((label) => !shared.includes(label)));
  const [batch, inner] = [true, false].map((isKept) => shared.filter((label) => kept.includes(label) === isKept));
  // Where no number is used twice in a sum, a fused product is quicker. Integers need matmul's check for overflow.
  if (isFloat(a.data.dtype) && (inner.length === 0 || rows.length + columns.length === 0)) {
    const labels = [...a.labels, ...columns];
    return summed({ data: arranged(a, labels).mul(arranged(b, labels)), labels }, kept);
  }
  const [[left, transposeA], [right, transposeB]] = [
    matrices(a, batch, rows, inner),
    matrices(b, batch, inner, columns),
  ];
  const shape = [...sizesIn(a, [...batch, ...rows]), ...sizesIn(b, columns)];
  return {
    data: matmul(left, right, { transposeA, transposeB }).reshape(shape),
    labels: [...batch, ...rows, ...columns],
  };
}
