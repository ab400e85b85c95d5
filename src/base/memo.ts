/** The most things that are kept for one owner. */
const CAPACITY = 512;

/** A cache of things that are made from an owner, and go with it. Programs are found by their kernel's identity. */
export function memo<Owner extends object>(): <T>(owner: Owner, key: string, make: () => T) => T {
  const owners = new WeakMap<Owner, Map<string, unknown>>();
  return <T>(owner: Owner, key: string, make: () => T): T => {
    let made = owners.get(owner);
    if (made?.has(key)) return made.get(key) as T;
    if (!made || made.size === CAPACITY) {
      made = new Map();
      owners.set(owner, made);
    }
    const thing = make();
    made.set(key, thing);
    return thing;
  };
}
