// Finds kernels' names in the type of a source, so that they are not "possibly undefined" under
// `noUncheckedIndexedAccess`. A word that is taken for a name by mistake does no harm, since any name is allowed.

import type { Kernel } from "./kernel.js";

/** What follows the last `Mark`, or all of the text if it has none. */
type After<Text, Mark extends string> = Text extends `${string}${Mark}${infer Rest}` ? After<Rest, Mark> : Text;

type TrimEnd<Text> = Text extends `${infer Rest}${" " | "\t" | "\r" | "\n"}` ? TrimEnd<Rest> : Text;

/** The slash is the end of a comment. */
type LastWord<Text> = After<After<After<After<TrimEnd<Text>, "\n">, " ">, "\t">, "/">;

/** A name that is put in at run time is `string`, which would swallow the others. */
type Known<Name> = string extends Name ? never : Name;

/** The word before the first parenthesis after each `void`. */
type NamesIn<Source, Found = never> = Source extends `${string}void${infer Head}(${infer Rest}`
  ? NamesIn<Rest, Found | Known<LastWord<Head>>>
  : Found;

/** The kernels of a source, by name. TypeScript knows the names if the source's type is a literal, and not `string`. */
export type Kernels<Source extends string = string> = Record<NamesIn<Source> & string, Kernel> & Record<string, Kernel>;
