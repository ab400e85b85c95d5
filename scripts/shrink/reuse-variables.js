// A minifier names a function's variables in order, so the fewer they are, the more alike all functions look. Here a
// new variable takes the place of one that will not be read again, as in a compiler's allocation of registers.
import { between, identifiersIn, isBrief, isFunction, nodesOf } from "./script.js";

const isLoop = ({ type }) => /^(For|While|DoWhile)/.test(type);
const isClosure = (node) => isFunction(node) || node.type.startsWith("Class");
const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;

/** The identifiers that a pattern declares. */
function declaredBy(pattern) {
  if (pattern.type === "Identifier") return [pattern];
  const part = pattern.type === "Property" ? pattern.value : pattern.left;
  return (part ? [part] : pattern.children).flatMap(declaredBy);
}

/** `end` is the offset after which nothing reads the variable. With a closure that lasts, there is none. */
function variableOf(id, scope, declaration) {
  const mentions = identifiersIn(scope).filter(({ name }) => name === id.name);
  let end = 0;
  for (const mention of mentions) {
    end = Math.max(end, mention.end);
    for (const node of between(mention, scope))
      if (isClosure(node)) end = Math.max(end, isBrief(node) ? node.parent.end : Infinity);
      else if (isLoop(node)) end = Math.max(end, node.end);
  }
  return { name: id.name, scope, declaration, mentions, end };
}

function reuseIn(owner, bindings, edits) {
  // A function that was moved here may declare a name again.
  const isOnly = ({ mentions }) => mentions.filter((id) => bindings.has(id)).length === 1;
  const variables = owner.params.flatMap(declaredBy).map((id) => variableOf(id, owner));
  const declarations = nodesOf(owner, (node) => node === owner || !isClosure(node))
    .filter(({ kind, parent }) => /^(const|let)$/.test(kind) && parent.type === "BlockStatement")
    .filter(({ declarations }) => declarations.length === 1)
    .sort((a, b) => a.start - b.start);
  for (const declaration of declarations) {
    const [{ id: pattern, init }] = declaration.declarations;
    const fresh = declaredBy(pattern).map((id) => variableOf(id, declaration.parent, declaration));
    // A closure that lasts needs a variable of its own for each turn of a loop.
    const isFree = (old) =>
      old.end <= init.end &&
      holds(old.scope, declaration) &&
      (fresh[0].end < Infinity || ![...between(declaration, old.scope)].some(isLoop));
    const place = init && pattern.type === "Identifier" && isOnly(fresh[0]) && variables.filter(isOnly).find(isFree);
    if (!place) {
      variables.push(...fresh);
      continue;
    }
    for (const mention of fresh[0].mentions) edits.set(mention, [place.name]);
    edits.set(declaration, [declaration.declarations[0], ";"]);
    if (place.declaration) edits.set(place.declaration, ["let ", place.declaration.declarations[0], ";"]);
    place.end = fresh[0].end;
  }
}

export function reuseVariables(script) {
  const [edits, nodes] = [new Map(), nodesOf(script.tree)];
  const bindings = new Set(
    nodes.flatMap(({ id, param, params = [] }) => [id ?? param ?? [], params].flat().flatMap(declaredBy)),
  );
  for (const node of nodes) if (isFunction(node) && !node.async && !node.generator) reuseIn(node, bindings, edits);
  return script.edited(edits);
}
