/** Bounds on a source, far above real programs. They keep the compiler's time and stack in check. */
export const LIMITS = {
  /** With each file counted every time it is included. */
  sourceCharacters: 2_000_000,
  includes: 2000,
  includeDepth: 64,
  /** Tokens that macros take and make. A long one counts once for every 8 characters. */
  macroTokens: 1_000_000,
  /** Brackets, blocks, prefix operators, macro arguments or structs inside each other. */
  nesting: 128,
  /** The same with every operator of a chain, such as `a + b + c`, and every inlined call counted. */
  depth: 600,
  callDepth: 64,
  /** Scalars in one variable. */
  variableScalars: 4096,
  /** Operations in one kernel once its calls are inlined. */
  kernelOperations: 200_000,
  /** The same for all kernels together. Each token of a kernel allows some more, so it bounds only inlining. */
  sourceOperations: 300_000,
  operationsPerToken: 8,
  errors: 100,
} as const;
