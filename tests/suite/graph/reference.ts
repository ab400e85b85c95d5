// Plain loops over `{ vertices, edges, weights, directed }`.
import { range } from "../../support/check.ts";

export const arcsOf = ({ edges, weights, directed = true }) =>
  edges.flatMap(([a, b], i) => {
    const weight = weights?.[i] ?? 1;
    return directed || a === b
      ? [[a, b, weight]]
      : [
          [a, b, weight],
          [b, a, weight],
        ];
  });

export function distancesFrom(list, source) {
  const [arcs, distances] = [arcsOf(list), range(list.vertices, (v) => (v === source ? 0 : Infinity))];
  for (let hasChanged = true; hasChanged; ) {
    hasChanged = false;
    for (const [a, b, weight] of arcs)
      if (distances[a] + weight < distances[b]) [distances[b], hasChanged] = [distances[a] + weight, true];
  }
  return distances;
}

export function labelsOf(list) {
  const [labels, around] = [range(list.vertices, () => -1), range(list.vertices, () => [])];
  for (const [a, b] of arcsOf({ ...list, directed: false })) around[a].push(b);
  for (let first = 0, count = 0; first < list.vertices; first++) {
    if (labels[first] >= 0) continue;
    const found = new Set([first]);
    for (const v of found) for (const next of around[v]) found.add(next);
    for (const v of found) labels[v] = count;
    count++;
  }
  return labels;
}

export function ranksOf(list, damping = 0.85) {
  const [arcs, n] = [arcsOf(list), list.vertices];
  const leaving = new Float64Array(n);
  for (const [a, , weight] of arcs) leaving[a] += weight;
  let ranks = range(n, () => 1 / n);
  for (let round = 0; round < 200; round++) {
    const stranded = ranks.reduce((sum, rank, v) => sum + (leaving[v] ? 0 : rank), 0);
    const next = range(n, () => (1 - damping + damping * stranded) / n);
    for (const [a, b, weight] of arcs) if (weight) next[b] += (damping * ranks[a] * weight) / leaving[a];
    ranks = next;
  }
  return ranks;
}
