// A Redis or Valkey server of our own on loopback, and workers for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { LOCAL_VALKEY } from "../../scripts/valkey.js";

export const PASSWORD = "open-sesame";

const SERVERS = { Redis: "redis-server", Valkey: existsSync(LOCAL_VALKEY) ? LOCAL_VALKEY : "valkey-server" };

export async function freePort() {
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

/** `settings` are further arguments of the server. */
export async function startRedis(kind = "Redis", settings = []) {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tmpdir(), "--requirepass", PASSWORD];
  const [url, children] = [`redis://:${PASSWORD}@127.0.0.1:${port}`, []];
  const start = async (...command) => children[children.push(await started(...command)) - 1];
  const startServer = () => start(SERVERS[kind], [...args, ...settings], "Ready to accept");
  return {
    url,
    server: await startServer(),
    /** The new server has none of the old one's data. */
    async restart() {
      this.server.kill("SIGKILL");
      await once(this.server, "exit");
      this.server = await startServer();
    },
    worker(...flags) {
      const args = ["dist/cli/brooklet.js", "worker", "--redis", url, "--gpus", "0", "--cpu-threads", "1", ...flags];
      return start(process.execPath, args, "working for");
    },
    /** Starts a module with `cluster` in scope, and resolves when that has connected. */
    client(text, options = {}) {
      const script = `import { createCluster } from "brooklet/cluster";
        const cluster = await createCluster(${JSON.stringify({ redis: url, ...options })}); console.log("connected"); ${text}`;
      return start(process.execPath, ["--input-type=module", "--eval", script], "connected");
    },
    stop: () => children.map((child) => child.kill("SIGKILL")),
  };
}
