// Each local variable makes the minified names around it less alike, so code with fewer of them compresses better. A
// user's minifier cannot remove them, since it cannot know which properties change.
//
// In esbuild's output no variable hides another, so within a declaration's scope a name is enough to find its uses.
import { assignedIn, between, identifiersIn, isBrief, isFunction, nodesOf } from "./script.js";

/** A literal of this many characters costs no more than a name. */
const SHORT_LITERAL = 4;
/** One of more than this many is better left free to lie beside its like. */
const LONG_LITERAL = 250;

const propertyName = ({ property: { type, name } }) => (type === "PrivateIdentifier" ? `#${name}` : name);

const usesOf = (id, scope) => identifiersIn(scope).filter((node) => node.name === id.name && node !== id);

/** Calls `visit` with each node inside a top-level statement, and a test of whether a variable keeps its value. */
function visitAll({ tree }, visit) {
  const [assigned, declared] = [assignedIn(tree), tree.body.flatMap(({ declarations = [] }) => declarations)];
  const changingGlobals = new Set(
    declared
      .flatMap(({ id }) => identifiersIn(id))
      .map(({ name }) => name)
      .filter((name) => assigned.has(name)),
  );
  for (const statement of tree.body) {
    const changingLocals = assignedIn(statement);
    const isConstant = ({ name }) => !changingGlobals.has(name) && !changingLocals.has(name);
    for (const node of nodesOf(statement).slice(1).reverse()) visit(node, isConstant);
  }
}

/** Puts the value of a named number or string where it is used, if it is short or is used once. */
export function inlineLiterals(script) {
  const { tree } = script;
  const [edits, assigned, identifiers] = [new Map(), assignedIn(tree), identifiersIn(tree)];
  const isLiteral = ({ type, regex }) => !regex && /^(Literal|(Binary|Unary)Expression|TemplateLiteral)$/.test(type);
  for (const statement of tree.body) {
    const [{ id, init } = {}, another] = statement.declarations ?? [];
    if (!init || another || id.type !== "Identifier" || assigned.has(id.name) || !nodesOf(init).every(isLiteral))
      continue;
    const mentions = identifiers.filter((node) => node.name === id.name && node !== id);
    const uses = mentions.filter(({ parent }) => parent.type !== "ExportSpecifier");
    const isShort = init.end - init.start <= SHORT_LITERAL;
    if ((mentions.length > 1 && !isShort) || init.end - init.start > LONG_LITERAL) continue;
    for (const use of uses) edits.set(use, ["(", init, ")"]);
    if (uses.length === mentions.length) edits.set(statement, []);
  }
  return script.edited(edits);
}

/** The function or block in which a pattern's variables can be used. */
function scopeOf({ parent }) {
  if (isFunction(parent)) return parent;
  const declaration = parent.parent;
  return parent.type === "VariableDeclarator" &&
    declaration.kind === "const" &&
    declaration.parent.type !== "SwitchCase"
    ? declaration.parent
    : undefined;
}

/**
 * Turns `const { a } = x; f(a)` into `f(x.a)`, and parameters likewise, unless `a` is one of the `changing` names.
 * `seesStreams` says whether the code from a file of the source map can reach a stream's memory.
 */
export function inlineDestructuring(script, changing, seesStreams) {
  const edits = new Map();
  visitAll(script, (pattern, isConstant) => {
    const scope = pattern.type === "ObjectPattern" && scopeOf(pattern);
    const owner = scope && [scope, ...between(scope)].find(isFunction);
    if (!owner || owner.async || owner.generator || pattern.properties.some(({ type }) => type === "RestElement"))
      return;
    // A closure that lasts would keep the whole object alive, and with it perhaps a stream's memory.
    const mayLeak =
      seesStreams(script.origins[pattern.start]?.[0]) &&
      nodesOf(owner).some((node) => node !== owner && isFunction(node) && !isBrief(node));
    // Only an arrow has the same `this`.
    const blocks = (node) => isFunction(node) && (mayLeak || node.type !== "ArrowFunctionExpression");
    const inlined = pattern.properties.filter(
      ({ computed, key, value }) =>
        !computed &&
        key.type === "Identifier" &&
        value.type === "Identifier" &&
        !changing.has(key.name) &&
        isConstant(value) &&
        !usesOf(value, scope).some((use) => [...between(use, owner)].some(blocks)),
    );
    const rest = pattern.properties.filter((property) => !inlined.includes(property));
    const { init, parent: declaration } = pattern.parent;
    const isNamed =
      scope.type === "BlockStatement" &&
      declaration.declarations.length === 1 &&
      (init.type === "ThisExpression" || (init.type === "Identifier" && isConstant(init)));
    if (!isNamed && rest.length > 0) return;
    const object = isNamed ? init : `$${pattern.start}`;
    for (const { key, value } of inlined)
      for (const use of usesOf(value, scope)) edits.set(use, [object, `.${key.name}`]);
    if (!isNamed) edits.set(pattern, [object]);
    else if (rest.length === 0) edits.set(declaration, []);
    else edits.set(pattern, ["{", ...rest.flatMap((property) => [property, ","]), "}"]);
  });
  return script.edited(edits);
}

/** The parts of a node that are always evaluated, in order, before the node does anything itself. */
function operandsOf(node) {
  const { type, children } = node;
  if (/^(Logical|Conditional)Expression|^(If|Switch)Statement|^VariableDeclaration/.test(type)) return [children[0]];
  if (type === "VariableDeclarator") return node.init ? [node.init] : [];
  // A template turns each part into text before it evaluates the next.
  if (type === "TemplateLiteral") return children.slice(0, 1);
  if (type === "ForOfStatement") return [node.right];
  if (type === "AssignmentExpression")
    return node.operator === "=" && !node.left.type.endsWith("Pattern") ? [...node.left.children, node.right] : [];
  const isPlain =
    /^(Call|New|Member|Binary|Unary|Array|Object)Expression|^(Expression|Return|Throw)Statement|^(Property|SpreadElement)$/;
  return isPlain.test(type) ? children : [];
}

/** Whether a node can be evaluated many times, or later, for one evaluation of its parent. */
const canRepeat = (node) => /Function|^(For|While|DoWhile|Class)/.test(node.parent.type) && node !== node.parent.right;

/** Puts the value of a constant that is used once in the place of its use, where that cannot be noticed. */
export function inlineSingleUses(script, changing) {
  const edits = new Map();
  const values = new Map();
  visitAll(script, (declaration, isConstant) => {
    const { kind, declarations, parent: block } = declaration;
    if (kind !== "const" || block.type !== "BlockStatement" || declarations.length > 1) return;
    const [{ id, init }] = declarations;
    const [use, another] = id.type === "Identifier" ? usesOf(id, block) : [];
    if (!use || another || [use, ...between(use, block)].some(canRepeat)) return;

    /** Whether it has no effect, and the same value whenever it is evaluated. */
    function isStable(node) {
      if (values.has(node)) return isStable(values.get(node));
      if (node.type === "Identifier") return isConstant(node);
      if (node.type === "MemberExpression")
        return !node.computed && !changing.has(propertyName(node)) && isStable(node.object);
      if (/^(in|delete)$/.test(node.operator)) return false;
      if (/^(Literal|ThisExpression|ArrowFunctionExpression)$/.test(node.type)) return true;
      return (
        /^(Unary|Binary|Logical|Conditional|Array|Object|Chain)Expression|^Property$/.test(node.type) &&
        node.children.every(isStable)
      );
    }
    const isHarmless = (node) =>
      node.type === "VariableDeclaration"
        ? edits.has(node) ||
          node.declarations.every(({ id, init }) => id.type === "Identifier" && (!init || isStable(init)))
        : isStable(node);
    /** Whether the use is sure to be evaluated, with nothing before it that the value could affect. */
    function comesFirst(nodes) {
      for (const node of nodes) {
        if (node === use) return true;
        const operands = values.has(node) ? [values.get(node)] : edits.has(node) ? [] : operandsOf(node);
        if (comesFirst(operands)) return true;
        if (!isHarmless(node)) return false;
      }
      return false;
    }
    // A method that is called from its object would be given that as `this`.
    if (use.parent.callee === use && /^(Member|Chain)/.test(init.type)) return;
    if (!isStable(init) && !comesFirst(block.body.slice(block.body.indexOf(declaration) + 1))) return;
    values.set(use, init);
    // In brackets, a function would be compiled at once.
    const isBare = use.parent.type === "Property" || use.parent.arguments?.includes(use);
    edits.set(use, isBare && isFunction(init) ? [init] : ["(", init, ")"]).set(declaration, []);
  });
  return script.edited(edits);
}

/** From this many uses, a variable for one of the language's functions costs less than its name. */
const COMMON_USES = 15;

/** Gives a variable to each common function of `Math` and `Number`. None of those looks at its `this`. */
export function nameBuiltIns(script) {
  const { tree } = script;
  const uses = new Map();
  for (const node of nodesOf(tree)) {
    if (node.parent?.callee !== node || node.computed || !/^(Math|Number)$/.test(node.object?.name)) continue;
    const name = `${node.object.name}$${node.property.name}`;
    uses.set(name, [...(uses.get(name) ?? []), node]);
  }
  const common = [...uses].filter(([, nodes]) => nodes.length >= COMMON_USES);
  const edits = new Map(common.flatMap(([name, nodes]) => nodes.map((node) => [node, [name]])));
  const declarations = common.map(([name]) => `var ${name} = ${name.replace("$", ".")};\n`);
  return script.edited(edits.set(tree, [...declarations, { ...tree }]));
}
