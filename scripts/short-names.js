// A user's minifier cannot shorten a property's name, since it cannot know who else reads it. The build can.

/**
 * Properties that only the engine's own bundle uses. None may belong to the public API, to an object of the host such
 * as a WebGL context, or to a table that a kernel's text is looked up in. Leaving one out only costs a few bytes.
 */
const INTERNAL = `
  accept accounting activate adopt aliases allocate allow allowed args arity arms assigned attempt base begin bestCut
  binding binds block body brackets broke brook budget callDepth called calls canFail captured carried cases cells
  checks claim claims clamped codec component condition correct corrector cost cut declarator declarators declare
  definition descend describe dialect drain draw dropped dtypes effect elements emit engine entry errors exact
  exactPowers exits expand expect extent fault faults fetches firstParts fits flaw floatBits flow forget format
  formats fractions fragments frame framebuffer framebuffers free fromPart fused fusions gap geometry give givesBool
  globals graph grid guard Guard halfTextures handle hasDoubles hasElse hasExactExp2 hasWriters hold host hostArray
  ids includeDepth indices inputFor inputs internal interop into isActive isAligned isBoolean isBroken isCompared
  isConst isConstant isCorrected isFatal isFault isFloat isFree isInLoop isKept isKernel isLazy isLoop
  isMentioned isNeeded isOpen isPointwise isPoisoned isPrefix isRaw isRoutine isScatter isSettled isSoftware isStored
  isStrict isTaken isTested isUnsuffixed isVariable isVariadic isWeak items keep keepsMasks kept kernelOperations key
  kinds label lanes large largestLeaf lastLoop launch layer layered layers leaf least letter lines link list
  liveFootprint location lookup loopHead loops losesFraction lower macroTokens make matrixRows maxSize
  maxSpeculated maxUnrolled miscounted mistake module most mostBusy names nest nested nesting neverExpands nodes
  offset onLink operand operands operationsPerToken order outer outline outputs overBound own ownComponent owner
  ownership page pages paging parameter parent parts partsOf perTexel pick place plain plainByte plainFloat plan
  planes poison prelude Printer prints program programs promotion pure reader readOnlyReason recipe recorder
  release repeats reports requireComplete required requireFits requireOpen result results retain returns returnsArray
  right root roughly run runtime samplerType sawLoop scalars scalarsPerTexture scoped sees seesName seesType sentinel
  setAll shader shaderLimits shapeId shapes side signed site sizes skipped skipsCache slot small sourceCharacters
  sourceOperations sources span spans spelled spend spill spillToHost starts state statements status statuses
  statusTexel storage store stored strictDialect subject surface taken takesDoubles takesFloats target term terms
  testsLast texel texelBytes textures tiling token tokens touch track transfer transfers trial tried trips
  typeNames types typesOf unchecked unclosed unexpected uniform unread unroll unusable upload used usesAxes variables
  variableScalars varying vectors vertex view wanted warnings weakDepth what when wholeTexels wide winners withStatus
  word work writer writers writes yes yields
`;

/** The letters in the order in which a minifier uses them, which is the order that compresses best. */
export const LETTERS = [..."tensroiaculfhdpmgvbwkyxzjq"];
/** A traced value has a getter for each swizzle, so those are taken. */
const SHORT_NAMES = ["", ...LETTERS]
  .flatMap((last) => LETTERS.map((first) => first + last))
  .filter((name) => !/^([xyzw]+|[rgba]+)$/.test(name));

/**
 * The options that make esbuild shorten the internal names, the commonest most. `code` is the whole bundle with its
 * long names, and `hostCode` the part of it that handles the objects of other packages.
 */
export function shortNames(code, hostCode) {
  const uses = (name, text) => text.match(new RegExp(`(?<!\\.)\\.${name}\\b|\\b${name}:`, "g"))?.length ?? 0;
  // A string may be used as a key.
  const isSpelled = (name) => code.includes(`"${name}"`);
  const names = INTERNAL.match(/\w+/g)
    .filter((name) => !isSpelled(name) && uses(name, hostCode) === 0)
    .map((name) => ({ name, count: uses(name, code) }))
    .sort((a, b) => b.count - a.count)
    .map(({ name }) => name);
  const free = SHORT_NAMES.filter((name) => !isSpelled(name) && uses(name, code) === 0);
  return {
    mangleProps: new RegExp(`^(${names.join("|")})$`),
    mangleCache: Object.fromEntries(names.map((name, i) => [name, free[i]])),
  };
}
