// Questions about a function's syntax tree.

import type { AnyNode, Function as FunctionNode, Node, VariableDeclaration } from "acorn";
import { memo } from "../../base/memo.js";

export const isFunction = ({ type }: AnyNode): boolean => /^(Arrow)?Function/.test(type);

const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter((child: AnyNode | null) => typeof child?.type === "string");

/** A node and all that are inside it, but for the insides of those that `isOpaque`. */
function nodesIn(root: AnyNode, isOpaque: (node: AnyNode) => boolean = () => false): AnyNode[] {
  const nodes = [root];
  for (const node of nodes) if (!isOpaque(node)) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

/** The variables that a pattern declares, or that an assignment to it changes. */
export function namesIn(pattern: AnyNode | null): string[] {
  let target = pattern;
  while (target?.type === "MemberExpression") target = target.object;
  switch (target?.type) {
    case "Identifier":
      return [target.name];
    case "ArrayPattern":
      return target.elements.flatMap(namesIn);
    case "ObjectPattern":
      return target.properties.flatMap((property) => (property.type === "Property" ? namesIn(property.value) : []));
    case "AssignmentPattern":
      return namesIn(target.left);
    default:
      return [];
  }
}

/** The names that a `var`, `let` or `const` declares. */
export const declaredBy = ({ declarations }: VariableDeclaration): string[] =>
  declarations.flatMap(({ id }) => namesIn(id));

const varsOf = (node: AnyNode): string[] =>
  node.type === "VariableDeclaration" && node.kind === "var" ? declaredBy(node) : [];

export const isLexical = (node: AnyNode): node is VariableDeclaration =>
  node.type === "VariableDeclaration" && node.kind !== "var";

const ofNode = memo<AnyNode>();

/** A function's parameters, and the names that `var` declares anywhere in its body. */
export const hoistedNames = ({ params, body }: FunctionNode): ReadonlySet<string> =>
  ofNode(body, "hoisted", () => new Set([...params.flatMap(namesIn), ...nodesIn(body, isFunction).flatMap(varsOf)]));

/** Whether an expression has no call or assignment, and so changes nothing. */
export const isInert = (node: AnyNode): boolean =>
  ofNode(node, "inert", () => !nodesIn(node).some(({ type }) => /^(Call|Assignment|Update)/.test(type)));

const isLoop = ({ type }: AnyNode): boolean => /^(For|While|DoWhile)Statement$/.test(type);

/** The variables that may change after their declaration, by what declares them: a `let`, a `const` or a function. */
export type Changing = ReadonlyMap<Node, ReadonlySet<string>>;

/** What declares each name of a function or a block. */
interface Declarers {
  readonly own: ReadonlyMap<string, Node>;
  readonly outer?: Declarers;
}

function declarersIn(node: AnyNode): [string, Node][] {
  if (isFunction(node)) return [...hoistedNames(node as FunctionNode)].map((name) => [name, node]);
  const statements = node.type === "SwitchStatement" ? node.cases.flatMap(childrenOf) : childrenOf(node);
  return statements.filter(isLexical).flatMap((each) => declaredBy(each).map((name): [string, Node] => [name, each]));
}

/** Names are told apart by their scope, since a minifier gives one name to many variables. */
export function changingVariables(root: AnyNode): Changing {
  const changing = new Map<Node, Set<string>>();
  const initialised = new Map<Node, Set<string>>();
  const add = (to: typeof changing, declarer: Node, name: string): unknown =>
    to.set(declarer, (to.get(declarer) ?? new Set<string>()).add(name));
  const queue: [node: AnyNode, outer: Declarers | undefined, isInLoop: boolean][] = [[root, undefined, false]];
  for (const [node, outer, isInLoop] of queue) {
    // The variables of a case belong to its `switch`.
    const own = node.type === "SwitchCase" ? [] : declarersIn(node);
    const scope = own.length > 0 ? { own: new Map(own), outer } : outer;
    for (const child of childrenOf(node)) queue.push([child, scope, isLoop(node) || (isInLoop && !isFunction(node))]);
    const target = node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" && node.argument;
    const parameters = isFunction(node) ? (node as FunctionNode).params.flatMap(namesIn) : [];
    for (const name of target ? namesIn(target) : [...parameters, ...varsOf(node)]) {
      let found = scope;
      while (found && !found.own.has(name)) found = found.outer;
      const declarer = found?.own.get(name);
      if (!declarer) continue;
      // A `var` that is declared twice, or in a loop, is assigned each time.
      const isAgain = target || (isInLoop && !isFunction(node)) || initialised.get(declarer)?.has(name);
      add(isAgain ? changing : initialised, declarer, name);
    }
  }
  return changing;
}
