// Where the visitor's kernels are kept: after the `#` of the address, and in the browser for their next visit.
import { editAddress } from "../gallery/address.ts";

const KEY = "brooklet-playground-drafts";
const MOST_DRAFTS = 20;

export interface Draft {
  kernel: string;
  /** When it was last edited, as from `Date.now()`. */
  time: number;
}

/** A browser throws if its storage is blocked or full. The address still keeps the kernel then. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** The latest comes first. */
export const drafts = (): Draft[] => withStorage((storage) => JSON.parse(storage.getItem(KEY) ?? "[]")) ?? [];

/** An edit replaces only the draft that it was made to, so work on a link or in another tab overwrites no other. */
export function saveDraft(kernel: string, before?: string): void {
  const others = drafts().filter((draft) => draft.kernel !== before && draft.kernel !== kernel);
  const kept = [{ kernel, time: Date.now() }, ...others].slice(0, MOST_DRAFTS);
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(kept)));
}

/** A link's kernel comes before the visitor's own. */
export const savedKernel = (): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get("kernel") ?? drafts()[0]?.kernel;

const hashOf = (kernel: string): string => `#${new URLSearchParams({ kernel })}`;

/** Puts a kernel in the address, and gives that. */
export const linkTo = (kernel: string): string =>
  editAddress((url) => {
    url.hash = hashOf(kernel);
  });

/** Opens a kernel as its link would, so that Back returns to the one before. */
export const goTo = (kernel: string): void => location.assign(hashOf(kernel));
