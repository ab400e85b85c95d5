// Asks TypeScript how the engine uses each property name.
import { resolve } from "node:path";
import { SyntaxKind as Kind } from "typescript/ast";
import { API, SymbolFlags, TypeFlags } from "typescript/sync";
import { declarationsOf } from "../declarations.js";

/** JavaScript itself and its tools look for these on any object. */
const PROTOCOLS =
  "constructor prototype then toString valueOf toJSON next return done value length name message stack cause";

/** Calls that look at their first argument's keys. */
const REFLECTS = /^(Object\.(keys|entries|hasOwn|getOwn\w+)|Reflect\.\w+|JSON\.stringify)$/;

const COLLECTIONS = /^(Readonly|Weak)?(Array|Map|Set)$/;

const kinds = (names) => new Set(names.split(" ").map((name) => Kind[name]));

const DEFINITIONS = kinds(
  "PropertyAssignment ShorthandPropertyAssignment PropertyDeclaration MethodDeclaration GetAccessor SetAccessor Parameter",
);

/** What can stand between an assignment and its target, as in `[a.x, b.y] = pair`. */
const PATTERN_PARTS = kinds(
  "ArrayLiteralExpression ObjectLiteralExpression PropertyAssignment SpreadElement ParenthesizedExpression AsExpression NonNullExpression",
);

const isOptional = ({ flags }) => (flags & SymbolFlags.Optional) !== 0;
const namesOf = (symbols) => symbols.map(({ name }) => name);

function* nodesOf(root) {
  const nodes = [root];
  for (const node of nodes) {
    yield node;
    node.forEachChild((child) => void nodes.push(child));
  }
}

/** The names of members in the declarations of the public API. */
function publicNames(program, entry) {
  const emit = (path) =>
    [...program.getDeclarationEmit([path.replace(/\.d\.ts$/, ".ts")]).outputFiles.values()][0].text;
  const { own, rest } = declarationsOf(resolve(entry).replace(/ts$/, "d.ts"), emit);
  const code = [...own, ...rest].map(({ code }) => code.replace(/\/\*.*?\*\//gs, "")).join("\n");
  return code.match(/(?<=(^|[{;]) *((readonly|static|get|set|abstract|protected) )*)\w+(?=\??[:(<])/gm);
}

/** A string may be used as a key, unless it is only compared or is a type. */
const mayBeKey = ({ parent }) =>
  parent.kind !== Kind.LiteralType &&
  parent.kind !== Kind.CaseClause &&
  !(parent.kind === Kind.BinaryExpression && /^([=!]==|in)$/.test(parent.operatorToken.getText()));

/** Whether a type's member may be that of a host's object: it is in platform/, in `declare global`, or in a cast. */
function describesHost(member) {
  for (let node = member; node; node = node.parent)
    if (node.kind === Kind.ModuleDeclaration || (node.parent?.kind === Kind.AsExpression && node.parent.type === node))
      return true;
  return member.getSourceFile().fileName.includes("/src/platform/");
}

/** Whether a property is assigned or deleted here, other than by its object's constructor. */
function isWritten(access) {
  let place = access;
  while (PATTERN_PARTS.has(place.parent.kind)) place = place.parent;
  const { parent } = place;
  const isAssigned = parent.left === place && /^([^=!<>]*|<<|>>>?)=$/.test(parent.operatorToken?.getText());
  const isCounted = parent.operator === Kind.PlusPlusToken || parent.operator === Kind.MinusMinusToken;
  const isInitial =
    access.expression.kind === Kind.ThisKeyword && parent.parent.parent?.parent?.kind === Kind.Constructor;
  return (
    (isAssigned && !(isInitial && parent.operatorToken.kind === Kind.EqualsToken)) ||
    isCounted ||
    parent.kind === Kind.DeleteExpression
  );
}

class Uses {
  /** The names that the modules read, and those that they give to an object or a class. */
  read = new Set();
  defined = new Set();
  /** The names that other code may know, or that may be looked up by a string. */
  reserved = new Set(PROTOCOLS.split(" "));
  /** The names of properties that may not keep the value that their object was made with. */
  changing = new Set();
  /** For each type, its properties by name. */
  shapes = new Map();
  /** Any object that has all the names of `has` may also be given, or asked for, those of `meets`. */
  extensions = [];
  /** Questions that wait for the types of their nodes, so that all are asked for at once. */
  #waiting = [];

  constructor(checker, ownFiles) {
    Object.assign(this, { checker, ownFiles });
  }

  /** Calls `use` with the shape of each kind of object that `node` can be, and its type. */
  #withShapes(node, use) {
    this.#waiting.push({ node, use });
  }

  finish() {
    const types = this.checker.getTypeAtLocation(this.#waiting.map(({ node }) => node));
    for (const [i, { use }] of this.#waiting.entries()) use(this.#shapesOf(types[i]), types[i]);
    // If a type has a property that nothing here makes, then its objects come from elsewhere.
    for (const shape of this.shapes.values()) {
      const own = [...shape.values()].filter((symbol) => this.#isOwn(symbol));
      if (own.some((symbol) => !isOptional(symbol) && !this.defined.has(symbol.name))) this.reserve(namesOf(own));
    }
  }

  /** For each shape, all the names that an object of it can meet. */
  groups() {
    const distinct = (list) => [...new Map(list.map((item) => [JSON.stringify(item), item])).values()];
    const extensions = distinct(this.extensions);
    return distinct([...this.shapes.values()].map((shape) => [...shape.keys()])).map((names) => {
      const group = new Set(names);
      // An object that has been extended once can fit another extension.
      for (let size = -1; size < group.size; ) {
        size = group.size;
        for (const { has, meets } of extensions)
          if (has.every((name) => group.has(name))) for (const name of meets) group.add(name);
      }
      return group;
    });
  }

  reserve(names) {
    for (const name of names) this.reserved.add(name);
  }

  #variantsOf(type) {
    if (type?.isUnionType()) return type.getTypes().flatMap((member) => this.#variantsOf(member));
    const bound = type?.flags & TypeFlags.Instantiable ? this.checker.getBaseConstraintOfType(type) : type;
    if (bound !== type) return this.#variantsOf(bound);
    return type?.isObjectType() || type?.isIntersectionType() ? [type] : [];
  }

  #shapesOf(type) {
    return this.#variantsOf(type).map((variant) => {
      // There are too many kinds of array and map to ask about each.
      const key = variant.isTupleType() ? "Array" : (variant.getSymbol()?.name.match(COLLECTIONS)?.[0] ?? variant);
      if (!this.shapes.has(key))
        this.shapes.set(key, new Map(this.checker.getPropertiesOfType(variant).map((symbol) => [symbol.name, symbol])));
      return this.shapes.get(key);
    });
  }

  #isOwn({ flags, declarations }) {
    const isDeclaredHere = declarations.length > 0 && declarations.every(({ path }) => this.ownFiles.has(path));
    return isDeclaredHere && (flags & SymbolFlags.ClassMember) !== 0;
  }

  #extend(shapes, meets) {
    const required = (shape) => namesOf([...shape.values()].filter((symbol) => !isOptional(symbol)));
    for (const has of shapes.length > 0 ? shapes.map(required) : [[]]) this.extensions.push({ has, meets });
  }

  #read(object, name, mayLack = false) {
    this.read.add(name);
    this.#withShapes(object, (shapes) => {
      const symbols = shapes.flatMap((shape) => shape.get(name) ?? []);
      if (symbols.length === 0 || !symbols.every((symbol) => this.#isOwn(symbol))) this.reserved.add(name);
      // The host may change its own properties at any time.
      const isFixed = (symbol) =>
        symbol.flags & SymbolFlags.Method || symbol.declarations.every(({ path }) => this.ownFiles.has(path));
      if (symbols.length === 0 ? !(name in String.prototype) : !symbols.every(isFixed)) this.changing.add(name);
      if (mayLack || symbols.some(isOptional)) this.#extend(shapes, [name]);
    });
    // After a cast, the object may be of any type that it had before.
    if (object.kind === Kind.ParenthesizedExpression && object.expression.kind === Kind.AsExpression)
      this.#withShapes(object.expression.expression, (shapes) => this.#extend(shapes, [name]));
  }

  /** Reserves the names that `key` can be, which with no `key` is any that the object has. */
  #lookUp(object, key) {
    this.#withShapes(object, (shapes) => {
      const own = shapes.flatMap((shape) => [...shape.values()]).filter((symbol) => this.#isOwn(symbol));
      const type = own.length > 0 && key && this.checker.getTypeAtLocation(key);
      const keys = type?.isUnionType?.() ? type.getTypes() : [type];
      this.reserve(keys.every((key) => key?.isLiteralType?.()) ? keys.map(({ value }) => value) : namesOf(own));
    });
  }

  /** A value keeps the names that its receiver knows from elsewhere, and all its names if the receiver takes any. */
  #handOver(node, receiverType = () => this.checker.getContextualType(node)) {
    this.#withShapes(node, (shapes) => {
      const names = namesOf(shapes.flatMap((shape) => [...shape.values()]).filter((symbol) => this.#isOwn(symbol)));
      if (names.length === 0) return;
      const receiver = receiverType();
      if (receiver?.flags & TypeFlags.Any && node.kind === Kind.ObjectLiteralExpression) this.reserve(names);
      for (const variant of this.#variantsOf(receiver)) {
        const [shape] = this.#shapesOf(variant);
        const takesAny = variant.getStringIndexType() !== undefined;
        this.reserve(names.filter((name) => (shape.has(name) ? !this.#isOwn(shape.get(name)) : takesAny)));
      }
    });
  }

  /** An object that is copied may have more than its type says, and all of that meets the names of the result. */
  #merge(result, parts) {
    this.#withShapes(result, (merged) => {
      const names = merged.flatMap((shape) => [...shape.keys()]);
      for (const part of parts) this.#extend(this.#shapesOf(this.checker.getTypeAtLocation(part)), names);
    });
  }

  #changeAll(object) {
    this.#withShapes(object, (shapes) => {
      for (const [name, symbol] of shapes.flatMap((shape) => [...shape]))
        if (this.#isOwn(symbol)) this.changing.add(name);
    });
  }

  /** What has no type of its own, as an extension from `getExtension`, is the host's, whatever type it is then given. */
  #receive(node) {
    this.#withShapes(node, (_, type) => {
      if (type.flags & TypeFlags.Any) this.#reserveShapes(this.#shapesOf(this.checker.getContextualType(node)));
    });
  }

  #reserveShapes(shapes) {
    for (const shape of shapes) this.reserve(shape.keys());
  }

  #call(node) {
    const [callee, args] = [node.expression.getText(), [...(node.arguments ?? [])]];
    for (const arg of args) this.#handOver(arg);
    this.#receive(node);
    if (REFLECTS.test(callee)) this.#lookUp(args[0]);
    if (/^Object\.(assign|defineProperties)$/.test(callee)) for (const arg of args.slice(1)) this.#changeAll(arg);
    if (callee !== "Object.assign") return;
    this.#merge(node, args);
    for (const arg of args.slice(1)) this.#handOver(arg, () => this.checker.getTypeAtLocation(args[0]));
  }

  visit(node) {
    if (DEFINITIONS.has(node.kind) && (node.kind !== Kind.Parameter || node.modifiers))
      this.defined.add(node.name.text);
    switch (node.kind) {
      case Kind.StringLiteral:
      case Kind.NoSubstitutionTemplateLiteral:
        return mayBeKey(node) && this.reserved.add(node.text);
      case Kind.PropertyAccessExpression:
        if (isWritten(node)) this.changing.add(node.name.text);
        return node.name.kind === Kind.Identifier && this.#read(node.expression, node.name.text);
      case Kind.GetAccessor:
        return this.changing.add(node.name.text);
      case Kind.BindingElement: {
        const { parent, propertyName: key = node.name, initializer } = node;
        if (parent.kind !== Kind.ObjectBindingPattern || node.dotDotDotToken) return;
        if (key.kind === Kind.ComputedPropertyName) return this.#lookUp(parent, key.expression);
        return this.#read(parent, key.text, initializer !== undefined);
      }
      case Kind.ElementAccessExpression:
        if (isWritten(node)) this.#changeAll(node.expression);
        return this.#lookUp(node.expression, node.argumentExpression);
      case Kind.ForInStatement:
        return this.#lookUp(node.expression);
      case Kind.BinaryExpression:
        if (node.operatorToken.kind !== Kind.InKeyword) return;
        if (node.left.kind === Kind.StringLiteral) return this.#read(node.right, node.left.text, true);
        return this.#lookUp(node.right, node.left);
      case Kind.SpreadAssignment:
        return this.#merge(node.parent, [node.expression]);
      case Kind.ObjectLiteralExpression:
        return this.#handOver(node);
      case Kind.PropertySignature:
      case Kind.MethodSignature:
        return describesHost(node) && this.reserved.add(node.name.text);
      case Kind.ClassDeclaration:
        return this.#withShapes(node, () => {});
      case Kind.CallExpression:
      case Kind.NewExpression:
        return this.#call(node);
    }
  }
}

/**
 * How the modules at `paths`, which are all that `entry` bundles, use property names. `internal` has those that no
 * other code can know. Each of `groups` has names that may meet on one object. `changing` has those whose value may
 * change.
 */
export function propertyUses(entry, paths) {
  const api = new API({ cwd: process.cwd() });
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [resolve("tsconfig.json")] }).getProjects();
    const uses = new Uses(checker, new Set(program.getRootFileNames().map((name) => program.getSourceFile(name).path)));
    uses.reserve(publicNames(program, entry));
    for (const path of paths) {
      const file = program.getSourceFile(resolve(path));
      // The libraries are bundled apart, and may use a member that is only hidden from users.
      uses.reserve(file.text.match(/(?<=@internal\s*\*\/\s+((readonly|static|get) )*)\w+(?=\??[:(<])/g) ?? []);
      for (const node of nodesOf(file)) uses.visit(node);
    }
    uses.finish();
    const { read, defined, reserved, changing } = uses;
    const internal = [...read].filter((name) => defined.has(name) && !reserved.has(name));
    return { internal, groups: uses.groups(), changing };
  } finally {
    api.close();
  }
}
