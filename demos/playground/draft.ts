// Where the visitor's kernel is kept: after the `#` of the address, and in the browser for their next visit.
import { editAddress } from "../gallery/address.ts";

const KEY = "brooklet-playground";

/** A browser that blocks storage throws at any use of it. The address still keeps the kernel then. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** A link's kernel comes before the visitor's own, which opening a link does not change. */
export const savedKernel = (): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get("kernel") ??
  withStorage((storage) => storage.getItem(KEY)) ??
  undefined;

/** Puts a kernel in the address, and gives that. */
export const linkTo = (kernel: string): string =>
  editAddress((url) => {
    url.hash = `${new URLSearchParams({ kernel })}`;
  });

export function saveKernel(kernel: string): void {
  withStorage((storage) => storage.setItem(KEY, kernel));
  linkTo(kernel);
}
