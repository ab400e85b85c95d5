// What a cluster asks of its server, on Redis and on Valkey.
// @module-tag slow
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "node:tls";
import { inspect } from "node:util";
import { ArgumentError } from "brooklet";
import { ClusterError, createCluster, joinCluster } from "brooklet/cluster";
import { beforeAll, describe, expect, test } from "vitest";
import { fails, succeeds } from "../cli/command.ts";
import { same } from "../support/check.ts";
import { execute, runModule, scratchFolders } from "../support/process.ts";
import { freePort, PASSWORD } from "../support/redis.js";
import { SOURCE, slowly, until } from "./kernels.ts";
import { ownServer } from "./own-server.ts";
import { busyItem, runItem, soon } from "./recovery.ts";

const folder = scratchFolders()();
const path = (name) => join(folder, name);
const pem = (name) => readFileSync(path(name), "utf8");

beforeAll(async () => {
  const signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost";
  for (const [name, more] of Object.entries({ ca: "", server: signed, client: signed })) {
    const line = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.crt ${more}`;
    expect(await execute("openssl", line.trim().split(" "), { cwd: folder })).toMatchObject({ status: 0 });
  }
});

/** The call must fail with this class and message, and show no secret. */
async function refused(call, message, kind = ClusterError) {
  const error = await soon(call).then(
    () => "it succeeded",
    (error) => error,
  );
  expect(String(error)).toMatch(message);
  expect(error).toBeInstanceOf(kind);
  for (const secret of [PASSWORD, "limited-secret", "BEGIN", pem("client.key").split("\n")[1]])
    expect(inspect(error, { depth: 9 })).not.toContain(secret);
}

const works = async (cluster) => same(await cluster.compile(SOURCE).slow.over([50_000])(3), slowly(3, 50_000));

describe.each(["Redis", "Valkey"])("%s", (kind) => {
  test.for(["-client|list", "-@dangerous -@admin -@pubsub -client"])(
    "serves a user with %s",
    async (rules, context) => {
      const { redis, admin, worker, open, user } = await ownServer(context, kind);
      expect(/server_name:valkey/.test(await admin.info("server"))).toBe(kind === "Valkey");
      const url = await user(rules);
      await expect(runItem(await open({ redis: url, patienceMs: 500 }), 1)).rejects.toThrow(/no worker/);
      const member = await worker("--redis", url);
      await works(await open({ redis: url }));
      const client = await redis.client(`await cluster.map("twice.js", [1]).next(); await cluster.dispose();`, {
        redis: url,
      });
      await once(client, "close");
      expect(client.output).toBe("connected\n");
      expect(member.output).not.toMatch(/NOPERM/);
      // The client hears of results, and does not have to poll for them.
      expect(await admin.client("LIST")).toMatch(/cmd=xread/);
    },
  );

  test("names a permission that is missing", async (context) => {
    const { open, user } = await ownServer(context, kind);
    await refused(runItem(await open({ redis: await user("-rpush") }), 1), /a permission .*'rpush'/);
    const redis = await user("-@scripting");
    await refused(open({ redis }), /a permission .*'eval'/);
    await refused(joinCluster({ redis, gpus: 0, cpuThreads: 1 }), /a permission .*'eval'/);
  });

  test("that the input or the result would overfill is named, and then serves again", async (context) => {
    const { worker, open } = await ownServer(context, kind, ["--maxmemory", "40mb"]);
    await worker();
    const cluster = await open();
    const { total, slow } = cluster.compile(SOURCE);
    for (const call of [() => total.over([2])(new Float32Array(14e6)), () => slow.over([1, 14e6])(1)]) {
      await refused(call(), /Redis at .* is out of memory; raise its maxmemory/);
      expect(await slow.over([1, 3e6])(1)).toHaveLength(3e6);
    }
  });

  test("that fills up while a part is queued is named, and then serves again", async (context) => {
    const { admin, worker, open } = await ownServer(context, kind);
    const member = await worker();
    const cluster = await open({ patienceMs: 2000 });
    member.kill("SIGSTOP");
    const failing = refused(runItem(cluster, 1), /is out of memory/);
    await until(() => admin.llen("bull:brooklet:wait"));
    await admin.config("SET", "maxmemory", 1);
    member.kill("SIGCONT");
    await failing;
    await admin.config("SET", "maxmemory", 0);
    await soon(works(cluster));
  });

  test("that has room for too few connections is named, and the program ends", async (context) => {
    const { redis, admin } = await ownServer(context, kind);
    for (const room of [0, 1]) {
      await admin.config("SET", "maxclients", 1 + room);
      for (const call of ["createCluster({ redis })", "joinCluster({ redis, gpus: 0, cpuThreads: 1 })"]) {
        await until(async () => /connected_clients:1\b/.test(await admin.info("clients")));
        const script = `import { createCluster, joinCluster } from "brooklet/cluster"; const redis = "${redis.url}";
          await ${call}.catch((error) => console.log(String(error)));`;
        const { stdout, ...rest } = await soon(runModule(script));
        expect(rest).toEqual({ status: 0, stderr: "" });
        expect(stdout).toMatch(/^ClusterError: cannot connect .*(maxclients|max number of clients)/);
      }
    }
  });

  test("that restarts in mid-job is named, and then serves again", async (context) => {
    const { redis, admin, worker, open } = await ownServer(context, kind);
    await worker();
    const cluster = await open({ patienceMs: 20_000 });
    for (const [lose, message] of [
      [() => redis.restart(), /Redis at .* restarted/],
      [() => admin.flushall(), /was deleted, or evicted/],
    ]) {
      const { item, begun } = busyItem(1e9);
      const failing = refused(runItem(cluster, item), message);
      await Promise.all([failing, begun().then(lose)]);
    }
    await soon(works(cluster));
  });

  test("is reached through TLS, with a private authority and a client certificate", async (context) => {
    const port = await freePort();
    const files = { "tls-cert-file": "server.crt", "tls-key-file": "server.key", "tls-ca-cert-file": "ca.crt" };
    const settings = Object.entries(files).flatMap(([name, file]) => [`--${name}`, path(file)]);
    const { worker, open } = await ownServer(context, kind, ["--tls-port", port, ...settings]);
    const redis = `rediss://:${PASSWORD}@localhost:${port}`;
    const tls = { ca: pem("ca.crt"), cert: pem("client.crt"), key: readFileSync(path("client.key")) };
    const flags = ["--tls-ca", path("ca.crt"), "--tls-cert", path("client.crt"), "--tls-key", path("client.key")];
    await worker("--redis", redis, ...flags);
    await works(await open({ redis, tls }));
    const source = { "k.br": "kernel void k(out int r<>) { r = 42; }" };
    const { read } = await succeeds(`run k.br r=r.npy --shape 1 --redis ${redis} ${flags.join(" ")}`, source);
    context.expect(read("r.npy").subarray(-4).readInt32LE()).toBe(42);
    await refused(open({ redis }), /give its authority as the TLS 'ca'/);
    await refused(open({ redis, tls: { ca: tls.ca } }), /may want a client certificate/);
    await refused(open({ redis: redis.replace("localhost", "127.0.0.1"), tls }), /does not match certificate's/);
  });
});

test("rediss:// sends the server's name, but no address", async ({ onTestFinished }) => {
  const names = [];
  const SNICallback = (name, done) => done(null, void names.push(name));
  const server = createServer({ cert: pem("server.crt"), key: pem("server.key"), SNICallback });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  for (const host of ["localhost", "127.0.0.1"])
    await refused(createCluster({ redis: `rediss://${host}:${server.address().port}` }), /certificate/);
  expect(names).toEqual(["localhost"]);
});

test("bad TLS options are refused before connecting, and never quoted", async () => {
  const [redis, cert, key] = [`rediss://localhost:${await freePort()}`, pem("client.crt"), pem("client.key")];
  for (const [options, message] of [
    [{ tls: key }, /'tls' must be an object/],
    [{ tls: { rejectUnauthorized: false } }, /no option 'rejectUnauthorized'/],
    [{ tls: { ca: path("ca.crt") } }, /'ca' must be the contents of a PEM file/],
    [{ tls: { cert: key, key: cert } }, /'cert' must be .* a certificate/],
    [{ tls: { cert, key: cert } }, /'key' must be .* a private key/],
    [{ tls: { key } }, /given together/],
    [{ tls: { cert, key: pem("server.key") } }, /not the key of/],
    [{ tls: { cert, key }, redis: redis.replace("rediss", "redis") }, /starts with rediss:/],
  ])
    for (const open of [createCluster, joinCluster]) await refused(open({ redis, ...options }), message, ArgumentError);
  expect(await fails(["worker", "--redis", redis, `--tls-key=${key}`])).toMatch(
    /^error: cannot read the file of --tls-key \(\w+\)\n$/,
  );
});
