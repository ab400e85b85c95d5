// Puts a chunk's statements in an order that compresses well, and that still runs as the source does.
import { transformSync } from "esbuild";
import { assignedIn, identifiersIn, isFunction, nodesOf } from "./script.js";
import { similarOrder } from "./similar-order.js";

/** Whether a node can run other code, as a getter or an iterator is. */
const canCall = ({ type }) => /^(Call|New|TaggedTemplate|Member|Await)Expression|Spread|Pattern|ForOf/.test(type);

/** Whether a node can look inside an object, as `+` does. */
const canSee = (node) => canCall(node) || /^(Binary|Unary|TemplateLiteral|ForIn)/.test(node.type) || node.computed;

/** The nodes of a statement that are evaluated while the module loads. */
const nodesAtLoad = (statement) =>
  nodesOf(
    statement,
    (node) => !isFunction(node) && (node.type !== "PropertyDefinition" || node.static || node.computed),
  );

/**
 * For each statement, those that it must stay behind: the declarations of all that it can touch while the module
 * loads, and the last statement that can touch the same data.
 */
function predecessorsOf(statements, assigned) {
  const declared = statements.map(({ id, declarations = [{ id }] }) =>
    declarations.flatMap(({ id }) => (id ? identifiersIn(id) : [])).map(({ name }) => name),
  );
  const declaring = new Map(declared.flatMap((names, i) => names.map((name) => [name, i])));
  const mentions = (nodes) => new Set(nodes.flatMap(({ name }) => declaring.get(name) ?? []));
  const mentioned = statements.map((statement) => mentions(nodesOf(statement)));
  const isData = statements.map(
    (statement, i) =>
      declared[i].some((name) => assigned.has(name)) ||
      nodesAtLoad(statement).some(
        ({ type, regex }) => regex || canCall({ type }) || /^(Object|Array|Class)/.test(type),
      ),
  );
  const lastToTouch = new Map();
  return statements.map((statement, i) => {
    const atLoad = nodesAtLoad(statement);
    // What is declared later has no value yet, unless it is a function.
    const exists = (j) => j <= i || isFunction(statements[j]);
    const touched = new Set([...mentions(atLoad)].filter(exists));
    // What only copies constants, as a class does its base, neither sees nor changes what they hold.
    const isChanging = (j) => declared[j].some((name) => assigned.has(name));
    if (!atLoad.some(canSee) && ![...touched].some(isChanging)) return [...touched].filter((j) => j !== i);
    if (atLoad.some(canCall)) for (const j of touched) for (const k of mentioned[j]) if (exists(k)) touched.add(k);
    const before = [...touched].map((j) => lastToTouch.get(j) ?? j).filter((j) => j !== i);
    for (const j of [...touched].filter((j) => isData[j])) {
      lastToTouch.set(j, i);
      // It may have left a function in the data, which whoever touches that next can call.
      for (const k of mentioned[i]) mentioned[j].add(k);
    }
    return before;
  });
}

/** From this many characters, a statement gains more by being free to move than a function around it costs. */
const LONG_STATEMENT = 700;

/** Puts the code of each long statement that runs as the module loads into a function, and a call of it in its place. */
export function wrapLoads(script) {
  const edits = new Map();
  for (const statement of script.tree.body) {
    const { type, start, end, declarations: [{ id, init } = {}, another] = [] } = statement;
    // A user's bundler must still be able to drop what is pure, and a class takes its name from its variable.
    const isEffect = ({ type, start }) => type === "CallExpression" && !script.code.endsWith("@__PURE__ */ ", start);
    const mustStay = another || (init?.type === "ClassExpression" && !init.id);
    if (end - start < LONG_STATEMENT || mustStay || !nodesAtLoad(statement).some(isEffect)) continue;
    const name = `load$${start}`;
    if (init) edits.set(statement, [`var ${name} = () => (`, init, ");\nvar ", id, ` = ${name}();`]);
    else if (/^(Expression|For)/.test(type))
      edits.set(statement, [`var ${name} = () => {`, { ...statement }, `};\n${name}();`]);
  }
  return script.edited(edits);
}

/** Whether a function can be an arrow, which a minifier can often write without `return`. */
function canBeArrow(node) {
  if (node.type !== "FunctionDeclaration" || node.async || node.generator) return false;
  const own = nodesOf(node, (inner) => inner === node || !/^Function/.test(inner.type));
  return !own.some(({ type, name }) => /^(This|Meta)/.test(type) || name === "arguments");
}

/** `names` are the options that shorten the properties' names, as they will be when the chunk is compressed. */
export function arrange(script, names) {
  const { tree } = script;
  const [imports, exports] = ["Import", "Export"].map((word) => tree.body.filter(({ type }) => type.startsWith(word)));
  const statements = tree.body.filter((node) => !imports.includes(node) && !exports.includes(node));
  const edits = new Map(
    statements.filter(canBeArrow).map((node) => {
      const { id, body } = node;
      return [node, ["var ", id, " = ", { start: id.end, end: body.start }, "=> ", body, ";"]];
    }),
  );
  const print = (nodes, gap) =>
    script.edited(
      edits.set(
        tree,
        nodes.flatMap((node) => [node, gap]),
      ),
    );
  // A minifier keeps a comment of this kind, and does not join the statements beside it.
  const marked = print([...statements, ...imports, ...exports], "/*!*/").code;
  const minified = transformSync(marked, {
    ...names,
    minify: true,
    format: "esm",
    treeShaking: false,
    legalComments: "inline",
  });
  const texts = minified.code.split("/*!*/", statements.length).map((text) => text.replace(/^\s*var [\w$]+/, ""));
  const order = similarOrder(texts, predecessorsOf(statements, assignedIn(tree)));
  return print([...imports, ...order.map((i) => statements[i]), ...exports], "\n");
}
