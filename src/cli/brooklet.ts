#!/usr/bin/env node
import { Command, Option } from "commander";
import { INCLUDE_OPTION, main, VERSION } from "./main.js";

/** Loads a command's code only when it runs, since each needs other libraries. */
const onDemand =
  <Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<void>>) =>
  async (...args: Args): Promise<void> =>
    (await load())(...args);

const program = new Command("brooklet").description("Runs Brook kernels on the GPU.").version(VERSION);
// Commander repeats a mistyped option in its error, so any password in a URL is masked.
program.configureOutput({ outputError: (text, write) => write(text.replace(/:\/\/.*@/g, "://…@")) });

const run = program
  .command("run")
  .description("run a kernel on numbers, images and files of arrays")
  .argument("<file.br>", "the kernel source")
  .argument(
    "[name=value...]",
    "for each parameter: a number, a vector such as 1,0.5,0, an image, or a .npy, .npz, .csv, .wav or .mtx file",
  )
  .option("--kernel <name>", "the kernel to run, where the file has several")
  .option("--backend <name>", "webgl2, webgl1 or cpu (default: the best that can be had)")
  .option("--shape <sizes>", "the outputs' shape, row-major, such as 480,640 (default: that of the first input file)")
  .addOption(
    new Option("--depth <bits>", "the bits a sample of output images (default: follows the inputs)").choices([
      "8",
      "16",
      "32",
    ]),
  )
  .option("--rate <hertz>", "the frames in a second of WAV outputs (default: that of the first WAV input)")
  .addOption(new Option("--pool", "share the work among this machine's GPU and cores").conflicts(["backend", "redis"]))
  .addOption(new Option("--redis <url>", "share it among the workers of a cluster").conflicts("backend"))
  .addOption(INCLUDE_OPTION)
  .addHelpText("after", "\nExample:\n  brooklet run edges.br image=photo.jpg result=out.png threshold=0.2")
  .action(onDemand(async () => (await import("./run/run.js")).run));

program
  .command("cv")
  .description("run a chain of OpenCV's operators over images")
  .argument("<steps...>", "each an operator and its arguments, such as GaussianBlur:5x5,1.2")
  .requiredOption("-i, --input <files...>", "the images")
  .option("-o, --output <folder>", "write each result here, under its input's name")
  .option("--json", "print each file's measures as a line of JSON")
  .option("--backend <name>", "webgl2, webgl1 or cpu (default: the best that can be had)")
  .addHelpText(
    "after",
    "\nExample:\n  brooklet cv cvtColor:COLOR_RGB2GRAY threshold:0,255,THRESH_OTSU countNonZero -i *.png",
  )
  .action(onDemand(async () => (await import("./cv/cv.js")).cv));

program
  .command("bench")
  .description("time five jobs on the GPU and in plain JavaScript, and check that they agree")
  .option("--backend <name>", "webgl2, webgl1 or cpu (default: the best that can be had)")
  .option("--quick", "use a sixty-fourth of the data")
  .option("--json", "print the figures as JSON")
  .action(onDemand(async () => (await import("./bench.js")).bench));

program
  .command("check")
  .description("check that this GPU computes rightly, and time it beside hand-written GLSL")
  .option("--backend <name>", "webgl2, webgl1 or cpu (default: the best that can be had)")
  .option("--profile <name>", "software, desktop or mobile (default: that of the GPU)")
  .option("--quick", "use little data and one round, which gives only rough ratios")
  .option("--json", "print the report as JSON")
  .action(onDemand(async () => (await import("./check.js")).check));

const worker = program
  .command("worker")
  .description("join this machine to a cluster")
  .addOption(new Option("--redis <url>", "the cluster's server").env("REDIS_URL").makeOptionMandatory())
  .option("--module <files...>", "the modules that a client's map() may run here")
  .option("--gpus <count>", "how many GPUs to use (default: 1)", Number)
  .option("--cpu-threads <count>", "and how many cores (default: the rest)", Number)
  .option("--name <name>", "the cluster's name, where a server has several")
  .action(onDemand(async () => (await import("./worker.js")).worker));

for (const command of [run, worker]) {
  command
    .option("--tls-ca <file>", "with rediss://, the certificate authority to trust")
    .option("--tls-cert <file>", "this machine's certificate, for a server that asks for one")
    .option("--tls-key <file>", "that certificate's private key");
}

program
  .command("info")
  .description("show what this machine can do, and how to fix what is missing")
  .action(onDemand(async () => (await import("./info.js")).info));

await main(program);
