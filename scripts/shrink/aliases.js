// Two declarations of a property need the same name only if one object can be seen through both of their types.
import { SyntaxKind as Kind } from "typescript/ast";
import { SymbolFlags, TypeFlags } from "typescript/sync";

export const isOptional = ({ flags }) => (flags & SymbolFlags.Optional) !== 0;

/** Stands for every declaration that other code may know. */
export const RESERVED = "reserved";

/** Disjoint sets of declarations. */
export class Aliases {
  #parents = new Map();

  find(key) {
    const parent = this.#parents.get(key);
    if (parent === undefined) return key;
    this.#parents.set(key, this.find(parent));
    return this.#parents.get(key);
  }

  join(keys) {
    const roots = [...new Set(keys.map((key) => this.find(key)))];
    const root = roots.includes(RESERVED) ? RESERVED : roots[0];
    for (const other of roots) if (other !== root) this.#parents.set(other, root);
  }
}

const requiredIn = (shape) => [...shape].filter(([, symbol]) => !isOptional(symbol)).map(([name]) => name);

/** Whether an object may have a name that its shape does not list: an index, or what it inherits. */
const isImplicit = (name) => /^\d/.test(name) || name in Function.prototype;

const isCallable = (type) => type.isObjectType() && type.getCallSignatures().length > 0;

const UNKNOWN = TypeFlags.NonPrimitive | TypeFlags.Any | TypeFlags.Unknown | TypeFlags.Instantiable | TypeFlags.Never;

/** Gives a test of whether one property's value may do for another. Of an object, it looks only at the names. */
export function fitTest(checker, shapesOf) {
  const [types, answers] = [new Map(), new Map()];
  const typeOf = (symbol) => types.get(symbol) ?? types.set(symbol, checker.getTypeOfSymbol(symbol)).get(symbol);
  const variantsOf = (type) => (type.isUnionType() ? type.getTypes() : [type]);
  const isAssignable = (from, to) => {
    const key = `${from.id} ${to.id}`;
    if (!answers.has(key)) answers.set(key, checker.isTypeAssignableTo(from, to));
    return answers.get(key);
  };
  return (source, target) => {
    const [from, to] = [typeOf(source), typeOf(target)];
    const [given, wanted] = [variantsOf(from), variantsOf(to)];
    if ([...given, ...wanted].some((type) => type.flags & UNKNOWN) || given.some((type) => type.isIntersectionType()))
      return true;
    if (given.some((type) => wanted.includes(type) && !(type.flags & TypeFlags.Undefined))) return true;
    const covers = (shape, other) => requiredIn(other).every((name) => shape.has(name) || isImplicit(name));
    const others = wanted.filter((type) => !isCallable(type) || given.some(isCallable)).flatMap(shapesOf);
    if (shapesOf(from).some((shape) => others.some((other) => covers(shape, other)))) return true;
    if (isAssignable(from, to)) return true;
    // Out of its context, the "a" of `{ kind: "a" }` may be reported as any string.
    const isLiteral = source.declarations.some(({ kind }) => kind !== Kind.PropertySignature);
    return isLiteral && wanted.some((type) => type.flags & TypeFlags.Literal && isAssignable(type, from));
  };
}

/** Calls `visit` with each pair of shapes of which the first has every name that the second requires. */
export function forEachFlow(shapes, visit) {
  const holders = new Map();
  for (const shape of shapes)
    for (const name of shape.keys()) (holders.get(name) ?? holders.set(name, []).get(name)).push(shape);
  for (const target of shapes) {
    const required = requiredIn(target);
    const lists = (required.length > 0 ? required : [...target.keys()]).map((name) => holders.get(name));
    const candidates = required.length > 0 ? lists.sort((a, b) => a.length - b.length)[0] : new Set(lists.flat());
    for (const source of candidates)
      if (source !== target && required.every((name) => source.has(name))) visit(source, target);
  }
}
