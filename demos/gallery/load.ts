import type { Demo } from "../common/demo.ts";

/** Apart from the catalogue, so that a page which only lists the demos does not bundle them. */
export const loadDemo = (name: string): Promise<Demo> => import(`../${name}/demo.ts`);
