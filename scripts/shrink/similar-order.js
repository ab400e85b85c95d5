// Gzip finds a repeat only within 32 KB, and a near one costs fewer bits. So texts that are alike should be neighbours.
import { gzipSync } from "node:zlib";

/** The lengths of the runs of characters that are compared. */
const RUNS = [4, 5];
/** A run that this many texts have is near in any order, and one that so many have says little of which are alike. */
const [COMMON, ORDINARY] = [60, 20];
const WINDOW = 32_768;
/** The further cost of a repeat that is out of the window. */
const MISS = 4;
/** How many of the texts most like it a text may move beside, and how many other places it tries. */
const [KIN, OTHER_PLACES] = [30, 30];
const PASSES = 6;

/** What it costs to repeat something from so far back. */
const costAt = (distance) => (distance > WINDOW ? Math.log(WINDOW) + MISS : Math.log(distance));

/** The same in two smooth parts, for each 64 bytes: naming the distance, and the chance that it is too far. */
const DISTANCES = Array.from({ length: 2 ** 14 }, (_, i) => 64 * i + 32);
const NAMING = Float32Array.from(DISTANCES, (distance) => Math.log(Math.min(distance, WINDOW) + 100));
const MISSING = Float32Array.from(DISTANCES, (distance) => MISS / (1 + Math.exp((WINDOW - distance) / 1500)));

/** Many runs with the same holders are mostly one long repeat, whose distance is named once. */
const costOf = ({ runs, namings }, distance) => namings * NAMING[distance >> 6] + runs * MISSING[distance >> 6];

/** Each set of texts that share runs, with the number of those. */
function repeatsOf(texts) {
  const holdersOf = new Map();
  for (const length of RUNS)
    for (const [i, text] of texts.entries())
      for (let end = length; end <= text.length; end++) {
        const run = text.slice(end - length, end);
        const holders = holdersOf.get(run);
        if (!holders) holdersOf.set(run, [i]);
        else if (holders.at(-1) !== i) holders.push(i);
      }
  const repeats = new Map();
  for (const holders of holdersOf.values()) {
    if (holders.length < 2 || holders.length > COMMON) continue;
    const key = holders.join();
    const runs = 1 + (repeats.get(key)?.runs ?? 0);
    repeats.set(key, { holders, runs, namings: runs ** 0.25 });
  }
  return [...repeats.values()];
}

/** For each pair of texts, how many runs they share. A rare run counts for more. */
function likenessOf(repeats, sizes) {
  const likeness = sizes.map(() => new Float32Array(sizes.length));
  for (const { holders, runs } of repeats)
    if (holders.length < ORDINARY)
      for (const i of holders) for (const j of holders) if (i !== j) likeness[i][j] += runs / (holders.length - 1);
  return likeness;
}

/** Where the middle of each text lies in this order. */
function middlesOf(order, sizes) {
  const middles = new Float64Array(sizes.length);
  let start = 0;
  for (const i of order) {
    middles[i] = start + sizes[i] / 2;
    start += sizes[i];
  }
  return middles;
}

/** Two chains of texts as one, each turned whichever way is best. */
function join(first, second, likeness, sizes) {
  const turns = (chain) => [chain, chain.toReversed()];
  const ways = turns(first).flatMap((a) => turns(second).map((b) => a.concat(b)));
  const pairs = first.flatMap((i) => second.filter((j) => likeness[i][j] > 0).map((j) => [i, j]));
  const costs = ways.map((way) => {
    const middles = middlesOf(way, sizes);
    let cost = 0;
    for (const [i, j] of pairs) cost += likeness[i][j] * costAt(Math.abs(middles[j] - middles[i]));
    return cost;
  });
  return ways[costs.indexOf(Math.min(...costs))];
}

/** Joins the two chains that are most alike for their size, until one is left. */
function cluster(likeness, sizes) {
  const chains = sizes.map((size, i) => ({ id: i, order: [i], size, shared: likeness[i].slice() }));
  const alike = (a, b) => a.shared[b.id] / (a.size * b.size);
  // Going from each chain to its nearest ends at a pair that are nearest to each other.
  const path = [];
  while (chains.length > 1) {
    if (path.length === 0) path.push(chains[0]);
    const [last, before] = [path.at(-1), path.at(-2)];
    let nearest = before;
    for (const chain of chains)
      if (chain !== last && (!nearest || alike(last, chain) > alike(last, nearest))) nearest = chain;
    if (nearest !== before) path.push(nearest);
    else {
      path.length -= 2;
      chains.splice(chains.indexOf(last), 1);
      before.order = join(before.order, last.order, likeness, sizes);
      before.size += last.size;
      for (const chain of chains) chain.shared[before.id] = before.shared[chain.id] += last.shared[chain.id];
    }
  }
  return chains[0].order;
}

/** The order that is wanted, but each text waits for its predecessors. */
function allowedOrder(wanted, predecessors) {
  const [order, waiting] = [new Set(), new Set()];
  const findReady = () => [...waiting].find((i) => predecessors[i].every((j) => order.has(j)));
  for (const text of wanted) {
    waiting.add(text);
    for (let ready = findReady(); ready !== undefined; ready = findReady()) {
      waiting.delete(ready);
      order.add(ready);
    }
  }
  return [...order];
}

/** An order, whose cost is that of each repeat from the nearest text before it that has the run too. */
class Layout {
  constructor(order, sizes, repeats) {
    Object.assign(this, { order, sizes, repeats });
    this.repeatsIn = sizes.map(() => []);
    for (const repeat of repeats) for (const i of repeat.holders) this.repeatsIn[i].push(repeat);
    this.places = new Int32Array(sizes.length);
    this.middles = new Int32Array(sizes.length);
    /** For each text, what a byte put after it costs the repeats that reach across. */
    this.strain = new Float64Array(sizes.length);
    this.#locate();
  }

  #locate() {
    const { order, sizes, places, middles } = this;
    for (let place = 0, start = 0; place < order.length; start += sizes[order[place++]]) {
      places[order[place]] = place;
      middles[order[place]] = start + (sizes[order[place]] >> 1);
    }
  }

  /** By insertion, since they are nearly always in order already. */
  #sort(holders) {
    const { middles } = this;
    for (let k = 1; k < holders.length; k++) {
      const text = holders[k];
      let place = k;
      for (; place > 0 && middles[holders[place - 1]] > middles[text]; place--) holders[place] = holders[place - 1];
      holders[place] = text;
    }
  }

  measureStrain() {
    const { places, middles } = this;
    const steps = new Float64Array(places.length);
    for (const repeat of this.repeats) {
      const { holders } = repeat;
      this.#sort(holders);
      for (let k = 1; k < holders.length; k++) {
        const distance = middles[holders[k]] - middles[holders[k - 1]];
        const slope = (costOf(repeat, distance + 256) - costOf(repeat, distance)) / 256;
        steps[places[holders[k - 1]]] += slope;
        steps[places[holders[k]]] -= slope;
      }
    }
    let sum = 0;
    for (const [place, text] of this.order.entries()) {
      sum += steps[place];
      this.strain[text] = sum;
    }
  }

  /** Adds to `costs` what `text` changes in the cost of one repeat, if it is put at each of the `starts`. */
  #addCosts(repeat, text, starts, costs) {
    const { middles } = this;
    const { holders } = repeat;
    const half = this.sizes[text] >> 1;
    this.#sort(holders);
    for (let c = 0, k = 0, before = -1; c < starts.length; c++) {
      for (; k < holders.length && (holders[k] === text || middles[holders[k]] <= starts[c]); k++)
        if (holders[k] !== text) before = middles[holders[k]];
      const after = k < holders.length ? middles[holders[k]] : -1;
      if (before >= 0) costs[c] += costOf(repeat, starts[c] - before + half);
      if (after >= 0) costs[c] += costOf(repeat, after - starts[c] + half);
      if (before >= 0 && after >= 0) costs[c] -= costOf(repeat, after - before + 2 * half);
    }
  }

  /** Moves a text beside one of the `others`, if it costs less there. */
  improve(text, others, predecessors, successors) {
    const { order, sizes, places, middles, strain } = this;
    const from = places[text];
    order.splice(from, 1);
    this.#locate();
    const first = Math.max(0, ...predecessors.map((i) => places[i] + 1));
    const last = Math.min(order.length, ...successors.map((i) => places[i]));
    const wanted = [from, ...others.flatMap((i) => [places[i], places[i] + 1])];
    const candidates = Int32Array.from(new Set(wanted.map((place) => Math.min(Math.max(place, first), last)))).sort();
    const starts = candidates.map((place) => place && middles[order[place - 1]] + (sizes[order[place - 1]] >> 1));
    const strainAt = (place) => place && strain[order[place - 1]];
    const costs = Float64Array.from(candidates, (place) => strainAt(place) * sizes[text]);
    for (const repeat of this.repeatsIn[text]) this.#addCosts(repeat, text, starts, costs);
    const best = candidates[costs.indexOf(Math.min(...costs))];
    strain[text] = strainAt(best);
    order.splice(best, 0, text);
    this.#locate();
  }
}

/** The indices of the texts, in an order that compresses well. Each comes after its `predecessors`. */
export function similarOrder(texts, predecessors) {
  const [repeats, sizes] = [repeatsOf(texts), texts.map(({ length }) => length + 1)];
  const likeness = likenessOf(repeats, sizes);
  const kin = likeness.map((row) =>
    [...row.keys()]
      .filter((i) => row[i] > 0)
      .sort((a, b) => row[b] - row[a])
      .slice(0, KIN),
  );
  const successors = texts.map(() => []);
  for (const [i, list] of predecessors.entries()) for (const j of list) successors[j].push(i);
  const layout = new Layout(allowedOrder(cluster(likeness, sizes), predecessors), sizes, repeats);
  const stride = Math.ceil((2 * texts.length) / OTHER_PLACES);
  // The costs are estimates, so gzip itself says which pass's order is kept.
  let best = { size: Infinity };
  for (let pass = 0; pass < PASSES; pass++) {
    for (const text of texts.keys()) {
      if (text % 200 === 0) layout.measureStrain();
      const spread = layout.order.filter((_, place) => (place + text + 17 * pass) % stride === 0);
      layout.improve(text, [...kin[text], ...spread], predecessors[text], successors[text]);
    }
    const size = gzipSync(layout.order.map((i) => texts[i]).join(""), { level: 9 }).length;
    if (size < best.size) best = { size, order: [...layout.order] };
  }
  return best.order;
}
