#!/usr/bin/env node
import { Command, Option } from "commander";
import { listJavaScript } from "../backend/cpu/listing.js";
import type { ListedKernel } from "../backend/listing.js";
import { listGlsl } from "../backend/webgl/listing.js";
import type { Skipped } from "../frontend/brook/preprocess.js";
import { describeSite } from "../frontend/brook/source.js";
import { checkTargets, writeAll } from "../platform/files/write.js";
import { INCLUDE_OPTION, main, VERSION } from "./main.js";
import { type Flavour, requireGenerated, translate, writeModule } from "./module/translate.js";
import { readSource } from "./source.js";

interface Options {
  readonly output?: string;
  readonly emit?: "glsl" | "js";
  readonly check?: boolean;
  readonly include?: readonly string[];
}

/** The most "skipped host code" notes to print, since a header can hold hundreds of prototypes. */
const MAX_NOTES = 50;

function notes(skipped: readonly Skipped[]): string[] {
  const lines = skipped
    .slice(0, MAX_NOTES)
    .map(
      ({ at, what }) => `${describeSite(at)}: note: skipped host code: ${what.slice(0, 80).replace(/\p{Cc}/gu, " ")}`,
    );
  return skipped.length > MAX_NOTES
    ? [...lines, `note: skipped ${skipped.length - MAX_NOTES} more pieces of host code`]
    : lines;
}

function listing(entries: readonly ListedKernel[], list: (kernel: ListedKernel) => string): string {
  return entries.map((entry) => `// ${entry.ir.name}\n${list(entry) || "// It has no output.\n"}`).join("\n");
}

const flavourOf = (path: string): Flavour =>
  /\.m?js$/i.test(path) ? "js" : /\.d\.(br\.)?m?ts$/i.test(path) ? "d.ts" : "ts";

async function brcc(file: string, { output, emit, check, include = [] }: Options): Promise<void> {
  const inputs = [file];
  const translation = translate(await readSource(file), file, include, (found) => inputs.push(found));
  const { entries, warnings, skipped } = translation;
  for (const line of [...warnings.map(({ text }) => text), ...notes(skipped)]) console.error(line);
  if (entries.length === 0) console.error(`warning: ${file} has no kernel that can be called from the host`);
  if (check) return;
  const path = output ?? (emit ? "-" : `${file}.ts`);
  const text = emit
    ? listing(entries, emit === "js" ? listJavaScript : listGlsl)
    : writeModule(translation, flavourOf(path));
  if (path === "-") {
    process.stdout.write(text);
    return;
  }
  await checkTargets([path], inputs);
  if (/\.br$/i.test(path)) throw new Error(`cannot write ${path}: a .br file is a source; choose another name`);
  if (output === undefined) requireGenerated(path);
  writeAll([{ path, bytes: Buffer.from(text) }]);
}

await main(
  new Command("brcc")
    .description("Checks a Brook source, and writes its kernels as a typed module for gpu.compile.")
    .version(VERSION)
    .argument("<file.br>", "the kernel source")
    .option("-o, --output <file>", "a .ts, .js or .d.ts file, or - for standard output (default: <file.br>.ts)")
    .addOption(new Option("--emit <code>", "show the code that the kernels become instead").choices(["glsl", "js"]))
    .addOption(new Option("--check", "only report errors").conflicts(["output", "emit"]))
    .addOption(INCLUDE_OPTION)
    .action(brcc),
);
