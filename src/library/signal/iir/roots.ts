export type Complex = readonly [re: number, im: number];

export const times = ([a, b]: Complex, [c, d]: Complex): Complex => [a * c - b * d, a * d + b * c];

const isReal = ([, im]: Complex): boolean => Math.abs(im) < 1e-14;

/** Removes and returns the root of least cost. */
function takeBest(roots: Complex[], cost: (root: Complex) => number): Complex {
  const costs = roots.map(cost);
  return roots.splice(costs.indexOf(Math.min(...costs)), 1)[0];
}

/** Removes the root of least cost, with its conjugate or the next real root. Gives it, and the pair's polynomial. */
function takePair(roots: Complex[], cost: (root: Complex) => number): [Complex, number[]] {
  const first = takeBest(roots, cost);
  const [re, im] = first;
  if (!isReal(first)) return [first, [1, -2 * re, re * re + im * im]];
  const [other] = takeBest(roots, (root) => (isReal(root) ? cost(root) : Infinity));
  // Adding 0 turns −0 into 0.
  return [first, [1, -re - other + 0, re * other + 0]];
}

/**
 * Groups as many zeros as poles into second-order sections, in SciPy's order: the poles nearest the unit circle come
 * last, and have the first choice of the zeros nearest to them.
 */
export function pairRoots(allZeros: readonly Complex[], allPoles: readonly Complex[]): number[][] {
  const filler: Complex[] = allPoles.length % 2 ? [[0, 0]] : [];
  const [zeros, poles] = [allZeros, allPoles].map((roots) =>
    [...roots, ...filler].filter((root) => isReal(root) || root[1] > 0).sort((a, b) => a[0] - b[0]),
  );
  const sections: number[][] = [];
  while (poles.length > 0) {
    const [[x, y], denominator] = takePair(poles, (pole) => 1 - Math.hypot(...pole));
    const [, numerator] = takePair(zeros, ([re, im]) => Math.hypot(re - x, im - y));
    sections.unshift([...numerator, ...denominator]);
  }
  return sections;
}
