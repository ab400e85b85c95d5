// Fetches a Valkey server for the tests into the clone. Installing Debian's would start a service on Redis's port.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../.cache/valkey", import.meta.url));
export const LOCAL_VALKEY = join(ROOT, "usr/bin/valkey-server");

/** Gives the standard output, or nothing if the command fails or is missing. */
function run(command, args, cwd) {
  const { status, stdout } = spawnSync(command, args, { cwd, encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}

/** Debian 12 has Valkey only in its backports. They are read from the release's mirror, into `folder` alone. */
function backportsOptions(folder) {
  const targets = run("apt-get", ["indextargets", "--format", "$(REPO_URI) $(CODENAME)", "Origin: Debian"]);
  const mirror = /^(\S+) bookworm$/m.exec(targets ?? "")?.[1];
  if (!mirror) return [];
  mkdirSync(join(folder, "lists/partial"), { recursive: true });
  writeFileSync(join(folder, "sources.list"), `deb ${mirror} bookworm-backports main\n`);
  const options = [
    `-oDir::Etc::SourceList=${folder}/sources.list`,
    "-oDir::Etc::SourceParts=-",
    `-oDir::State::Lists=${folder}/lists`,
    `-oDir::Cache=${folder}`,
  ];
  run("apt-get", [...options, "update"]);
  return options;
}

/** The libraries that it needs are those of redis-server. */
function fromApt() {
  const folder = mkdtempSync(join(tmpdir(), "brooklet-valkey-"));
  run("apt-get", [...backportsOptions(folder), "download", "valkey-server", "valkey-tools"], folder);
  for (const name of readdirSync(folder)) if (name.endsWith(".deb")) run("dpkg", ["-x", join(folder, name), ROOT]);
  rmSync(folder, { recursive: true, force: true });
}

function fromCondaForge() {
  run("micromamba", [
    "create",
    "-y",
    "-p",
    join(ROOT, "usr"),
    "--override-channels",
    "-c",
    "conda-forge",
    "valkey-server",
  ]);
}

/** Gives whether `LOCAL_VALKEY` now runs. */
export function fetchValkey() {
  console.error(`Fetching Valkey into ${ROOT}`);
  for (const fetch of [fromApt, fromCondaForge]) {
    mkdirSync(ROOT, { recursive: true });
    writeFileSync(join(ROOT, ".gitignore"), "*\n");
    fetch();
    if (run(LOCAL_VALKEY, ["--version"])) return true;
    rmSync(ROOT, { recursive: true, force: true });
  }
  return false;
}
