import type { Accounting } from "../../backend/accounting.js";
import type { Backend } from "../../backend/backend.js";
import { type DeviceBuffer, shapeOperand } from "../../backend/launch.js";
import { type ArrayOf, type DType, isDouble, TYPED_ARRAYS } from "../../base/dtype.js";
import { memo } from "../../base/memo.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { STATUS } from "../../emit/status.js";
import { CheckError, DisposedError, LimitError } from "../../errors.js";
import { messageOf } from "../../ir/core/failures.js";
import type { KernelIR } from "../../ir/core/kernel.js";
import { roundToHalf } from "../../ir/core/semantics.js";
import { withStatusOutput } from "../../ir/passes/failures.js";
import { type Hold, holding, Storage } from "../memory/storage.js";
import type { EngineOperand } from "./operands.js";
import { worstStatus } from "./status.js";

const PAGE_BYTES = 4096;
const MIN_PREPARED_BYTES = 64 * PAGE_BYTES;

const cached = memo<KernelIR>();

/** Mapping a new array's pages is a third of a large read, so it is done ahead, while the GPU works. */
function mapPages(array: ArrayOf): ArrayOf {
  if (array.byteLength < MIN_PREPARED_BYTES) return array;
  for (let i = 0; i < array.length; i += PAGE_BYTES / array.BYTES_PER_ELEMENT) array[i] = 0;
  return array;
}

/** A back end as the rest of the runtime sees it, with reference counts, empty streams, and failures that results inherit. */
export class Engine {
  readonly #live = new Set<Storage>();
  #isOpen = true;

  readonly accounting: Accounting;

  constructor(readonly backend: Backend) {
    this.accounting = backend.accounting;
  }

  requireOpen(): void {
    if (!this.#isOpen) throw new DisposedError("the device has been disposed");
  }

  /** `what` names the thing that would have `length` scalars. */
  requireFits(length: number, dtype: DType, what: string): void {
    const maxLength = this.backend.info.maxLength / (isDouble(dtype) ? 2 : 1);
    if (length > maxLength)
      throw new LimitError(`${what} has ${length} numbers, and this device allows ${maxLength} in a stream`);
  }

  zeros(dtype: DType, length: number): Storage {
    return this.#store(dtype, length, length > 0 ? this.backend.zeros(dtype, length) : undefined);
  }

  upload(dtype: DType, data: ArrayOf): Storage {
    const buffer =
      data.length > 0 ? this.backend.upload(dtype, dtype === "float16" ? data.map(roundToHalf) : data) : undefined;
    this.accounting.stats.uploadedBytes += data.byteLength;
    return this.#store(dtype, data.length, buffer);
  }

  /** Gives one storage for each output. */
  run(given: KernelIR, shape: Shape, ownOperands: readonly EngineOperand[]): Storage[] {
    const count = sizeOf(shape);
    const kernel = count > 0 ? cached(given, "", () => withStatusOutput(given)) : given;
    const operands: readonly EngineOperand[] =
      kernel === given ? ownOperands : [...ownOperands, shapeOperand("uint32")];
    const outcome = count > 0 ? this.backend.run({ kernel, shape, count, operands }) : undefined;
    const outputs: Storage[] = [];
    let statuses: Set<Storage> | undefined;
    for (let slot = 0; slot < operands.length; slot++) {
      const { role, width } = kernel.slots[slot];
      const { dtype, storage } = operands[slot];
      if (role === "output") outputs.push(this.#store(dtype, count * width, outcome?.outputs[outputs.length]));
      else if (storage?.status) statuses = (statuses ?? new Set()).add(storage.status);
    }
    if (!statuses && !outcome?.statuses.length && kernel === given) return outputs;
    const own = outcome?.statuses.map(({ length, buffer }) => this.#store("uint32", length, buffer)) ?? [];
    if (kernel !== given) own.push(outputs.pop() as Storage);
    return this.#attachStatus(outputs, own, [...(statuses ?? [])]);
  }

  /** The same data, with one more status. Nothing is copied. */
  withStatus(storage: Storage, status: Storage): Storage {
    const { dtype, length, buffer } = storage.retain();
    const alias = new Storage({ free: () => storage.release() }, dtype, length, buffer);
    const statuses = new Set([status, status.status ?? status, storage.status ?? status]);
    return this.#attachStatus([alias], [], [...statuses])[0];
  }

  /** Whether a change to the data would be seen by its one holder alone. */
  canOverwrite(storage: Storage): boolean {
    return !storage.isShared && this.#live.has(storage) && this.backend.canOverwrite(storage.buffer as DeviceBuffer);
  }

  /** Prepares to copy all of `source` into `target`, from its number `start` on. The result does the copying. */
  overwrite(target: Storage, start: number, source: Storage, hold: Hold): () => void {
    const statuses = [...new Set([target.status, source.status])].flatMap((status) => status ?? []);
    const status = source.status && hold(worstStatus(this.backend, this.run.bind(this), statuses));
    return () => {
      const [to, from] = [target.buffer, source.buffer] as DeviceBuffer[];
      this.backend.overwrite(to, from, target.dtype, start, source.length);
      if (!status) return;
      target.status?.release();
      target.status = status.retain();
    };
  }

  /** An array to read into. If it is large, the GPU is started, so that it works during `mapPages`. */
  hostArray({ dtype, length }: Storage): ArrayOf {
    const array = new TYPED_ARRAYS[dtype](length);
    if (array.byteLength >= MIN_PREPARED_BYTES) this.backend.flush();
    return array;
  }

  /** Throws if the data failed a check, or came from a loop or a draw that did not run to its end. */
  requireComplete(storage: Storage): void {
    this.requireOpen();
    if (storage.status?.buffer) {
      const status = new Uint32Array(1);
      this.backend.read(storage.status.buffer, status);
      this.#requireOk(storage, status[0]);
    }
  }

  read(storage: Storage, into = mapPages(this.hostArray(storage))): ArrayOf {
    this.requireComplete(storage);
    if (storage.buffer) this.backend.read(storage.buffer, into);
    this.accounting.stats.downloadedBytes += into.byteLength;
    return into;
  }

  /** The same in a later turn, without blocking a page. `checkTarget` throws if `into` has become unfit meanwhile. */
  async readLater(storage: Storage, given: ArrayOf | undefined, checkTarget: () => void): Promise<ArrayOf> {
    const { backend } = this;
    const { buffer, status } = storage;
    const into = given ?? this.hostArray(storage);
    const check = (): void => {
      checkTarget();
      this.requireOpen();
    };
    // Another read of the same data may let go of the status first.
    status?.retain();
    let found: number | undefined;
    try {
      const reading = buffer && backend.readLater?.({ buffer, into, status: status?.buffer, check });
      if (!given) mapPages(into);
      found = await reading;
    } finally {
      status?.release();
    }
    if (found === undefined) {
      await backend.beforeRead();
      check();
      return this.read(storage, into);
    }
    this.#requireOk(storage, found);
    this.accounting.stats.downloadedBytes += into.byteLength;
    return into;
  }

  free(storage: Storage): void {
    if (this.#live.delete(storage) && storage.buffer) this.backend.release(storage.buffer);
  }

  dispose(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    for (const storage of this.#live) this.free(storage);
    this.backend.dispose();
  }

  /** Throws the error that a storage's status stands for. A good one is dropped, so that it is read only once. */
  #requireOk(storage: Storage, status: number): void {
    const message = messageOf(status);
    if (message) throw new CheckError(message);
    if (status !== STATUS.ok) throw this.backend.loops.explain(status);
    storage.status?.release();
    storage.status = undefined;
  }

  #store(dtype: DType, length: number, buffer: DeviceBuffer | undefined): Storage {
    const storage = new Storage(this, dtype, length, buffer);
    if (buffer) this.#live.add(storage);
    return storage;
  }

  /** Reduces a launch's own statuses and those of its inputs to one, which its outputs share. */
  #attachStatus(outputs: Storage[], own: Storage[], statuses: Storage[]): Storage[] {
    return holding((hold) => {
      for (const storage of [...outputs, ...own]) hold(storage);
      const status = hold(worstStatus(this.backend, this.run.bind(this), [...statuses, ...own]));
      for (const output of outputs) output.retain().status = status.retain();
      return outputs;
    });
  }
}
