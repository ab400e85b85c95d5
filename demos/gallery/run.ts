// npm run demo -- NAME [--out FILE] [--frames N] [--backend NAME] [--set KEY=VALUE…]
import { readFileSync } from "node:fs";
import { createDevice } from "brooklet";
import { CV_8U, convertTo, imwrite } from "brooklet/cv";
import { Presets, SingleBar } from "cli-progress";
import { Argument, Option, program } from "commander";
import { DEMOS } from "./catalogue.ts";
import { BACKENDS, begin, settingsOf } from "./start.ts";

async function settingOf({ value, options, range, read, live, multiple }, text) {
  if (live) throw new Error("it needs a browser");
  if (read)
    return read(
      (multiple ? text.split(",") : [text]).map((path) => new File([readFileSync(path)], path)),
      () => {},
    );
  const [isRight, wanted] = range
    ? [text !== "" && +text >= range[0] && +text <= range[1], `a number from ${range[0]} to ${range[1]}`]
    : [(options ?? ["true", "false"]).includes(text), `one of ${(options ?? ["true", "false"]).join(", ")}`];
  if (!isRight) throw new Error(`it must be ${wanted}`);
  return range ? +text : typeof value === "boolean" ? text === "true" : text;
}

async function run(name, { out = `${name}.png`, frames, backend, set = [] }) {
  const demo = await DEMOS[name].load();
  const [settings, count] = [settingsOf(demo), Number(frames ?? demo.frames)];
  if (!(Number.isInteger(count) && count > 0)) throw new Error("--frames must be a whole number from 1 up");
  for (const pair of set) {
    const [, key, text] = /^([^=]*)=?(.*)$/s.exec(pair);
    if (!demo.controls[key]?.label)
      throw new Error(`${name} has no setting '${key}'; it has ${Object.keys(settings).join(", ")}`);
    settings[key] = await settingOf(demo.controls[key], text).catch(({ message }) =>
      Promise.reject(new Error(`${pair}: ${message}`)),
    );
  }
  const gpu = await createDevice(BACKENDS[backend]?.options);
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
