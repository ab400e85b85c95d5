// Keeps settings in the page's address, so that a reload, Back or a shared link brings them back.
import type { Control, Controls, Settings } from "../common/demo.ts";
import { parseSetting } from "./start.ts";

/** Browsers refuse more than about ten changes of the address a second. */
const INTERVAL_MS = 150;

let pending: URL | undefined;
let isWaiting = false;

function flush(): void {
  isWaiting = pending !== undefined;
  if (!pending) return;
  const url = pending;
  pending = undefined;
  setTimeout(flush, INTERVAL_MS);
  history.replaceState(null, "", url);
}

// An edit that is still waiting belongs to the address that the visitor has just left.
addEventListener("popstate", () => {
  pending = undefined;
});

/** Changes the address, with no new step in the history. Gives the new address. */
export function editAddress(edit: (url: URL) => void): string {
  pending ??= new URL(location.href);
  edit(pending);
  const { href } = pending;
  if (!isWaiting) flush();
  return href;
}

const isKept = ({ label, accept }: Control): boolean => label !== undefined && accept === undefined;

export function keepSetting(key: string, control: Control, value: unknown): void {
  if (!isKept(control)) return;
  editAddress(({ searchParams }) =>
    value === control.value ? searchParams.delete(key) : searchParams.set(key, String(value)),
  );
}

/** The settings that the address has. One that its control would not allow is left out. */
export function settingsInAddress(controls: Controls): Settings {
  const settings: Settings = {};
  for (const [key, text] of new URLSearchParams(location.search)) {
    const value = Object.hasOwn(controls, key) && isKept(controls[key]) ? parseSetting(controls[key], text) : undefined;
    if (value !== undefined) settings[key] = value;
  }
  return settings;
}
