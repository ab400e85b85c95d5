import { type Block, exitsOf, type Step, walk } from "../core/nodes.js";

type Graph = Map<Step, Step[]>;

/** What each value is computed from. A branch or loop stands for its own choice of path. */
export function dependencies(block: Block): Graph {
  const graph: Graph = new Map();
  walk(block, (step) => {
    if (step.kind === "value") {
      graph.set(step, [...step.args]);
    } else if (step.kind === "branch") {
      graph.set(step, [step.condition]);
      for (const [i, result] of step.results.entries()) {
        graph.set(result, [step, ...step.arms.map((arm) => arm.yields[i])]);
      }
    } else if (step.kind === "loop") {
      const exits = exitsOf(step);
      const conditions = exits.map((exit) => exit.condition);
      graph.set(step, conditions);
      for (const [i, top] of step.carried.entries()) graph.set(top, [step.initial[i], step.body.yields[i]]);
      for (const [i, result] of step.results.entries()) {
        graph.set(result, [step, ...exits.map((exit) => exit.values[i])]);
      }
    }
  });
  return graph;
}

export function reachable(graph: Graph, roots: Iterable<Step>): Set<Step> {
  const seen = new Set(roots);
  for (const step of seen) for (const next of graph.get(step) ?? []) seen.add(next);
  return seen;
}

/** The values, branches and loops that depend on a step which passes the test. */
export function dependents(block: Block, isSource: (step: Step) => boolean): Set<Step> {
  const graph = dependencies(block);
  const users: Graph = new Map([...graph.keys()].map((step) => [step, []]));
  for (const [step, inputs] of graph) for (const input of inputs) users.get(input)?.push(step);
  return reachable(users, [...graph.keys()].filter(isSource));
}
