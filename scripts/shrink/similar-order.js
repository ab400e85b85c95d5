// Gzip finds a repeat only within 32 KB, and a near one costs fewer bits. So texts that are alike should be neighbours.

/** The length of the runs of characters that are compared. */
const RUN = 5;
/** A run that this many texts have is near in any order. */
const COMMON = 60;
const WINDOW = 32_768;
/** The further cost of a repeat that is out of the window. */
const MISS = 4;
/** Of the texts most like one, how many count toward its cost, and how many it may move beside or be parted from. */
const [KIN, CLOSE_KIN] = [120, 20];
const PASSES = 2;

/** What it costs to repeat something from so far back. */
const costAt = (distance) => (distance > WINDOW ? Math.log(WINDOW) + MISS : Math.log(distance));

/** For each pair of texts, how many runs they share. A rare run counts for more. */
function likenessOf(texts) {
  const holders = new Map();
  for (const [i, text] of texts.entries())
    for (let end = RUN; end <= text.length; end++) {
      const run = text.slice(end - RUN, end);
      if (!holders.has(run)) holders.set(run, [i]);
      else if (holders.get(run).at(-1) !== i) holders.get(run).push(i);
    }
  const likeness = texts.map(() => new Float32Array(texts.length));
  for (const list of holders.values())
    if (list.length < COMMON)
      for (const i of list) for (const j of list) if (i !== j) likeness[i][j] += 1 / (list.length - 1);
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

/** Moves a text to the place where it costs least, counting the pairs that it pushes apart. */
function improve(order, text, { likeness, sizes, kin, predecessors, successors }) {
  const from = order.indexOf(text);
  order.splice(from, 1);
  const middles = middlesOf(order, sizes);
  const places = new Int32Array(sizes.length);
  for (let place = 0; place < order.length; place++) places[order[place]] = place;
  const size = sizes[text];
  const pushing = new Float64Array(sizes.length + 1);
  for (const i of order)
    for (let k = 0; k < CLOSE_KIN && k < kin[i].length; k++) {
      const j = kin[i][k];
      const distance = Math.abs(middles[i] - middles[j]);
      if (j === text || distance > WINDOW) continue;
      const cost = (likeness[i][j] / 2) * (distance + size > WINDOW ? MISS : size / (distance + size / 2));
      pushing[Math.min(places[i], places[j]) + 1] += cost;
      pushing[Math.max(places[i], places[j]) + 1] -= cost;
    }
  for (let place = 1; place < pushing.length; place++) pushing[place] += pushing[place - 1];
  const first = Math.max(0, ...predecessors[text].map((i) => places[i] + 1));
  const last = Math.min(order.length, ...successors[text].map((i) => places[i]));
  const besideKin = kin[text].slice(0, CLOSE_KIN).flatMap((i) => [places[i], places[i] + 1]);
  const candidates = [from, ...besideKin.map((place) => Math.min(Math.max(place, first), last))];
  const costs = candidates.map((place) => {
    const start = place > 0 ? middles[order[place - 1]] + sizes[order[place - 1]] / 2 : 0;
    let cost = pushing[place];
    for (const i of kin[text]) cost += likeness[text][i] * costAt(Math.abs(middles[i] - start) + size / 2);
    return cost;
  });
  order.splice(candidates[costs.indexOf(Math.min(...costs))], 0, text);
}

/** The indices of the texts, in an order that compresses well. Each comes after its `predecessors`. */
export function similarOrder(texts, predecessors) {
  const [likeness, sizes] = [likenessOf(texts), texts.map(({ length }) => length + 1)];
  const kin = likeness.map((row) =>
    [...row.keys()]
      .filter((i) => row[i] > 0)
      .sort((a, b) => row[b] - row[a])
      .slice(0, KIN),
  );
  const successors = texts.map(() => []);
  for (const [i, list] of predecessors.entries()) for (const j of list) successors[j].push(i);
  const order = allowedOrder(cluster(likeness, sizes), predecessors);
  for (let pass = 0; pass < PASSES; pass++)
    for (const text of texts.keys()) improve(order, text, { likeness, sizes, kin, predecessors, successors });
  return order;
}
