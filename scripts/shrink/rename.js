// Rewrites a module's TypeScript with new names for its properties.
import { SyntaxKind as Kind } from "typescript/ast";

export function* nodesOf(root) {
  const nodes = [root];
  for (const node of nodes) {
    yield node;
    node.forEachChild((child) => void nodes.push(child));
  }
}

/** Whether a name is both a property's and a variable's, as in `{ a }`. */
const isShorthand = ({ parent, parent: { kind, name, propertyName, dotDotDotToken } }, node) =>
  name === node &&
  (kind === Kind.ShorthandPropertyAssignment ||
    (parent.parent?.kind === Kind.ObjectBindingPattern && !propertyName && !dotDotDotToken));

/** A constructor's `readonly a` declares a variable too, so all the variables of that name follow the property. */
function parameterNames(nodes, names) {
  const variables = new Map();
  for (const parameter of nodes.filter((node) => node.parent?.kind === Kind.Parameter && names.has(node)))
    for (const node of nodesOf(parameter.parent.parent))
      if (
        node.kind === Kind.Identifier &&
        node.text === parameter.text &&
        (!names.has(node) || isShorthand(node, node))
      )
        variables.set(node, names.get(parameter));
  return variables;
}

/** The text of `file` with the `names` that are given for its nodes, and numbers for its `constants`. Lines stay. */
export function renamed(file, names, constants) {
  const nodes = [...nodesOf(file)];
  const variables = parameterNames(nodes, names);
  const edits = nodes.flatMap((node) => {
    if (constants.has(node)) return { node, text: constants.get(node) };
    if (!names.has(node) && !variables.has(node)) return [];
    const [name, variable = node.text] = [names.get(node), variables.get(node)];
    if (node.kind === Kind.StringLiteral) return { node, text: `"${name}"` };
    return { node, text: isShorthand(node, node) ? `${name}: ${variable}` : (name ?? variable) };
  });
  // A field that is assigned late must exist from the start, or its objects would change their hidden class.
  for (const node of nodes) {
    const isLate = node.kind === Kind.PropertyDeclaration && !node.initializer && !node.modifiers;
    if (isLate && node.name.kind === Kind.PrivateIdentifier && names.get(node.name) !== node.name.text)
      edits.push({ start: node.end - 1, end: node.end - 1, text: " = undefined" });
  }
  let [text, at] = ["", 0];
  const ranges = edits.map(({ node, start = node.getStart(), end = node.end, text }) => ({ start, end, text }));
  for (const edit of ranges.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start < at) continue;
    text += file.text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return text + file.text.slice(at);
}
