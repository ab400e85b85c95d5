// Makes methods of the tables of operations. types.ts declares them.

import { LimitError } from "../../errors.js";
import type { Device } from "../device.js";
import { MAX_RANK } from "../host/data.js";
import { checkArity } from "../host/options.js";
import { holding } from "../memory/storage.js";
import { type Runtime, Stream } from "../stream.js";
import { assert, narrow } from "./assertions.js";
import { CREATORS } from "./creation.js";
import { ELEMENTWISE, where } from "./elementwise.js";
import { type ArrayMethod, MethodCall } from "./method-call.js";
import { REDUCTIONS } from "./reductions.js";
import { take } from "./take.js";
import { joined, VIEWS } from "./views.js";

/** @internal */
export function installArrays(devices: Device, runtimeOf: (device: Device) => Runtime): void {
  const install = (prototype: object, methods: Record<string, ArrayMethod>): void => {
    for (const [name, method] of Object.entries(methods)) {
      function value(this: Stream | Device, ...args: unknown[]): Stream {
        const runtime = runtimeOf(this instanceof Stream ? this.device : this);
        runtime.engine.requireOpen();
        // A method that has only a rest parameter counts its own arguments.
        if (method.length > 1) checkArity(name, args, method.length - (this instanceof Stream ? 2 : 1));
        return holding((hold) => {
          const call = new MethodCall(runtime, name, hold);
          if (this instanceof Stream) args.unshift(call.operand(this));
          const { node, shape } = method(call, ...(args as never[]));
          if (shape.length > MAX_RANK)
            call.fail(`would make ${shape.length} axes, and the limit is ${MAX_RANK}`, LimitError);
          return new Stream(runtime, Object.freeze(shape), node.retain());
        });
      }
      Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
    }
  };
  install(Stream.prototype, { ...ELEMENTWISE, where, take, assert, narrow, ...VIEWS, ...REDUCTIONS });
  install(devices, {
    ...CREATORS,
    where,
    concatenate: (call, list, axis) => joined(call, list, axis, false),
    stack: (call, list, axis) => joined(call, list, axis, true),
  });
}
