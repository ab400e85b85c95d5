// A Redis server of our own on loopback, and workers for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { tmpdir } from "node:os";

export const PASSWORD = "open-sesame";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Resolves when the process has printed `ready`. Its `output` grows. */
export function started(command, args, ready, env = {}) {
  const child = Object.assign(spawn(command, args, { env: { ...process.env, ...env } }), { output: "" });
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        child.output += text;
        if (child.output.includes(ready)) resolve(child);
      });
    child.on("error", reject).on("exit", () => reject(new Error(`${command} ended: ${child.output}`)));
  });
}

export async function startRedis() {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tmpdir(), "--requirepass", PASSWORD];
  const server = await started("redis-server", args, "Ready to accept");
  const [url, children] = [`redis://:${PASSWORD}@127.0.0.1:${port}`, [server]];
  return {
    url,
    server,
    async worker(...flags) {
      const args = ["dist/cli/brooklet.js", "worker", "--redis", url, "--gpus", "0", "--cpu-threads", "1", ...flags];
      return children[children.push(await started(process.execPath, args, "working for")) - 1];
    },
    stop: () => children.map((child) => child.kill("SIGKILL")),
  };
}
