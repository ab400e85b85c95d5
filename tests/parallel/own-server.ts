import { createCluster } from "brooklet/cluster";
import { Redis } from "ioredis";
import { startRedis } from "../support/redis.js";

/** A server for one test. It stops when the test ends, with the workers and clusters that were opened on it. */
export async function ownServer({ onTestFinished }, kind = "Redis", settings = []) {
  const redis = await startRedis(kind, settings);
  const [admin, clusters] = [new Redis(redis.url).on("error", () => {}), []];
  onTestFinished(async () => {
    await Promise.all(clusters.map((cluster) => cluster.dispose()));
    admin.disconnect();
    redis.stop();
  });
  return {
    redis,
    admin,
    worker: (...flags) => redis.worker("--module", "tests/parallel/twice.js", ...flags),
    async open(options = {}) {
      return clusters[clusters.push(await createCluster({ redis: redis.url, ...options })) - 1];
    },
    /** Adds a user with these rules, and gives its URL. */
    async user(rules) {
      await admin.acl(
        "SETUSER",
        "limited",
        "on",
        ">limited-secret",
        "~brooklet-*",
        "~bull:brooklet:*",
        "resetchannels",
        "+@all",
        ...rules.split(" "),
      );
      return redis.url.replace(/\/\/.*@/, "//limited:limited-secret@");
    },
  };
}
