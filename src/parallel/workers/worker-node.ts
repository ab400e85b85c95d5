import { parentPort, Worker } from "node:worker_threads";
import { serve } from "./execute.js";

/** A process that is busy in a kernel would not notice its parent's death, so a thread watches for it. */
const WATCH = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 200)`;

if (parentPort)
  parentPort.on(
    "message",
    serve(process.pid, (reply) => parentPort?.postMessage(reply)),
  );
else {
  process.on(
    "message",
    serve(process.pid, (reply) => process.send?.(reply)),
  );
  process.on("disconnect", () => process.exit());
  // Ctrl-C reaches the whole process group. The worker ignores it, so that the parent decides what happens.
  process.on("SIGINT", () => {});
  new Worker(WATCH, { eval: true }).unref();
}
