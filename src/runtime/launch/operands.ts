import type { LaunchOperand } from "../../backend/launch.js";
import type { Shape } from "../../base/shape.js";
import type { Storage } from "../memory/storage.js";

/** An operand whose data, if it has any, is on the device. Results inherit the status of its `storage`. */
export type EngineOperand = LaunchOperand & { readonly storage?: Storage };

export function storedOperand(storage: Storage, shape: Shape): EngineOperand {
  const { dtype, buffer } = storage;
  return buffer ? { kind: "buffer", dtype, shape, buffer, storage } : { kind: "shape", dtype, shape, storage };
}
