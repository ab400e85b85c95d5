import { parentPort } from "node:worker_threads";
import { openOnOwnCard } from "./cards/choose.js";
import { serve } from "./execute.js";
import { startBeating } from "./heartbeat.js";

if (parentPort)
  parentPort.on(
    "message",
    serve(process.pid, (reply) => parentPort?.postMessage(reply)),
  );
else {
  process.on(
    "message",
    serve(process.pid, (reply) => process.send?.(reply), openOnOwnCard),
  );
  process.on("disconnect", () => process.exit());
  // Ctrl-C reaches the whole process group. The worker ignores it, so that the parent decides what happens.
  process.on("SIGINT", () => {});
  startBeating();
}
