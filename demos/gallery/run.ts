// npm run demo -- NAME [--out FILE] [--frames N] [--backend NAME] [--set KEY=VALUE…]
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { createDevice } from "brooklet";
import { CV_8U, convertTo, imwrite } from "brooklet/cv";
import { Presets, SingleBar } from "cli-progress";
import { Argument, Option, program } from "commander";
import type { Control, Demo, Settings } from "../common/demo.ts";
import { DEMOS } from "./catalogue.ts";
import { loadDemo } from "./load.ts";
import { BACKENDS, begin, parseSetting, settingsOf } from "./start.ts";

interface Options {
  out?: string;
  frames?: string;
  backend?: string;
  set?: string[];
}

async function readSetting(control: Control, text: string): Promise<unknown> {
  const { accept, read, multiple, range, options = ["true", "false"] } = control;
  if (accept !== undefined) {
    if (!read) throw new Error("it needs a browser");
    const paths = multiple ? text.split(",") : [text];
    const files = paths.map((path) => new File([readFileSync(path)], basename(path)));
    return read(files, () => {});
  }
  const value = parseSetting(control, text);
  if (value !== undefined) return value;
  throw new Error(`it must be ${range ? `a number from ${range[0]} to ${range[1]}` : `one of ${options.join(", ")}`}`);
}

async function readSettings(name: string, demo: Demo, pairs: string[]): Promise<Settings> {
  const settings = settingsOf(demo);
  const keys = Object.keys(settings).filter((key) => demo.controls[key].label);
  for (const pair of pairs) {
    const [key, ...rest] = pair.split("=");
    if (!keys.includes(key)) throw new Error(`${name} has no setting '${key}'; it has ${keys.join(", ") || "none"}`);
    try {
      settings[key] = await readSetting(demo.controls[key], rest.join("="));
    } catch (error) {
      throw new Error(`${pair}: ${(error as Error).message}`);
    }
  }
  return settings;
}

async function run(name: string, { out = `${name}.png`, frames, backend, set = [] }: Options): Promise<void> {
  const demo = await loadDemo(name);
  const count = Number(frames ?? demo.frames);
  if (!(Number.isInteger(count) && count > 0)) throw new Error("--frames must be a whole number from 1 up");
  const settings = await readSettings(name, demo, set);
  const gpu = await createDevice(backend ? BACKENDS[backend].options : {});
  const simulation = await begin(gpu, demo, settings);
  const bar = new SingleBar({ clearOnComplete: true }, Presets.shades_classic);
  bar.start(count, 0);
  try {
    for (let frame = 1; frame < count; frame++) {
      gpu.scope(() => void simulation.frame());
      await gpu.finish();
      bar.update(frame);
    }
  } finally {
    bar.stop();
  }
  const picture = simulation.frame();
  await imwrite(out, convertTo(picture, CV_8U, picture.dtype === "uint8" ? 1 : 255));
  console.log(`${out}: ${count} frames on ${gpu.backend}`);
  for (const [figure, value] of Object.entries((await simulation.figures?.()) ?? {}))
    console.log(`${figure}: ${value.toLocaleString("en-US")}`);
  gpu.dispose();
}

await program
  .description("Runs a demo of the gallery, and writes its last picture.")
  .addArgument(new Argument("<name>").choices(Object.keys(DEMOS)))
  .option("--out <file>", "a PNG, JPEG or WebP file (default: NAME.png)")
  .option("--frames <count>", "how many frames to run")
  .option("--set <key=value...>", "the demo's settings, such as scene=gravity")
  .addOption(new Option("--backend <name>", "where to run").choices(Object.keys(BACKENDS)))
  .action(run)
  .parseAsync()
  .catch((error) => program.error(`error: ${error.message}`));
