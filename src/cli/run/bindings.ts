// Matches the command line's words to a kernel and its parameters.

import type { Kernel, Kernels } from "brooklet";
import { declaration, type PlainParameter } from "./data.js";

export interface Binding {
  readonly parameter: PlainParameter;
  /** What follows the first `=`. */
  readonly text: string;
}

export function chooseKernel(kernels: Kernels, file: string, name: string | undefined): Kernel {
  const names = Object.keys(kernels);
  if (names.length === 0)
    throw new Error(`${file} has no kernel to run: none is declared 'kernel void' or 'reduce void'`);
  if (name === undefined && names.length > 1)
    throw new Error(`${file} has several kernels; choose one with --kernel: ${names.join(", ")}`);
  if (name !== undefined && !names.includes(name))
    throw new Error(`${file} has no kernel '${name}'; it has ${names.join(", ")}`);
  return kernels[name ?? names[0]];
}

/** Pairs `name=value` words with parameters, in the order given. Only a reduce kernel's result may be left out. */
export function bind(kernel: Kernel, words: readonly string[]): Binding[] {
  const parameters = kernel.parameters as readonly PlainParameter[];
  const declared = parameters.map((parameter) =>
    kernel.isReduce ? declaration(parameter).replace(/^out /, "reduce ") : declaration(parameter),
  );
  const signature = `${kernel.name}(${declared.join(", ")})`;
  for (const { name, role, dtype } of kernel.parameters) {
    if (dtype && role !== "scatter") continue;
    throw new Error(
      `'${name}' is a ${dtype ? role : "struct"}, which the command line cannot pass; call ${kernel.name} from JavaScript`,
    );
  }

  const bindings = new Map<string, Binding>();
  for (const word of words) {
    const [, name, text] = /^([^=]+)=(.+)$/s.exec(word) ?? [];
    if (!name) throw new Error(`'${word}' is not name=value; the kernel is ${signature}`);
    const parameter = parameters.find((candidate) => candidate.name === name);
    if (!parameter) throw new Error(`there is no parameter '${name}' in ${signature}`);
    if (bindings.has(name)) throw new Error(`'${name}' is given twice`);
    bindings.set(name, { parameter, text });
  }
  const missing = parameters.filter(({ name, role }) => !bindings.has(name) && !(kernel.isReduce && role === "output"));
  if (missing.length > 0)
    throw new Error(`no value is given for ${missing.map(({ name }) => `'${name}'`).join(", ")} of ${signature}`);
  return [...bindings.values()];
}
