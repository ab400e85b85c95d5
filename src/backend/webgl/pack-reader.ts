// Reads that never wait for the GPU. The GPU copies texels into pixel-pack buffers as part of its queue, and they are
// fetched from there once a fence has passed. The status and the ledger's count travel with the data. Loaded on demand.

import type { ArrayOf } from "../../base/dtype.js";
import { STATUS } from "../../emit/status.js";
import type { ReadRequest } from "../backend.js";
import { droppedError } from "../loop-table.js";
import { countIn, type Ledger, rowOf } from "./draw/ledger.js";
import { MAX_PACK_BYTES, type PackBuffer, PackPool, packSize } from "./memory/pack-pool.js";
import type { Period, Texture } from "./memory/textures.js";
import { strips } from "./memory/transfer.js";
import type { Monitor } from "./monitor.js";
import type { Resources } from "./resources.js";
import { fence } from "./state/fence.js";

/** A longer read takes several rounds, so that it leaves room for others, and no turn of the event loop is long. */
const ROUND_BYTES = MAX_PACK_BYTES / 2;
/** Room for one texel of any format. */
const TEXEL_SIZE = packSize(16);

/** A rectangle of a texture, the start of which is to fill `part`. It has a pack buffer to itself. */
interface Copy {
  readonly texture: Texture;
  readonly page: number;
  readonly top: number;
  readonly columns: number;
  readonly rows: number;
  readonly part: ArrayOf;
}

/** What the GPU has been asked for in one round, and what was so at that time. */
interface Packed {
  /** The ledger's texel, which should hold `count`. */
  readonly tick: Copy;
  readonly count?: number;
  /** The work up to the copies, and the memory that the driver holds for it. */
  readonly period: Period;
  readonly bytesInFlight: number;
}

const sizeOf = ({ texture, columns, rows }: Copy): number =>
  packSize(4 * columns * rows * texture.format.array.BYTES_PER_ELEMENT);

const texelOf = (texture: Texture, top: number, part: ArrayOf): Copy => ({
  texture,
  page: 0,
  top,
  columns: 1,
  rows: 1,
  part,
});

function roundsOf(texture: Texture, into: ArrayOf): Copy[][] {
  const rounds: Copy[][] = [];
  let bytes = Infinity;
  for (const { page, top, rows, part } of strips(texture, into)) {
    const copy = { texture, page, top, columns: texture.width, rows, part };
    bytes += sizeOf(copy);
    if (bytes > ROUND_BYTES) {
      rounds.push([]);
      bytes = sizeOf(copy);
    }
    rounds[rounds.length - 1].push(copy);
  }
  return rounds;
}

export class PackReader {
  readonly pool: PackPool;

  constructor(
    readonly backend: Resources,
    readonly monitor: Monitor,
  ) {
    this.pool = new PackPool(backend.surface.gl);
  }

  async read({ buffer, into, status, check }: ReadRequest<Texture>): Promise<number | undefined> {
    const { backend, monitor } = this;
    check();
    // A rasteriser's textures are in the host's memory, and a second copy would make a long read a fifth slower.
    if (backend.profile.isSerial && into.byteLength > ROUND_BYTES) return undefined;
    // Integers of 16 bits take 32 in a texture.
    const words = into.BYTES_PER_ELEMENT === 2 ? new Int32Array(into.length) : into;
    const texture = backend.readable(buffer, words.byteLength);
    const code = Uint32Array.of(STATUS.ok);
    try {
      let first = status && texelOf(status, 0, code);
      for (const copies of roundsOf(texture, words)) {
        // Data from before a failure is still good, but its transfer may have been part of it.
        for (let tries = 0; ; tries++) {
          const inherited = texture.period?.failure ?? status?.period?.failure;
          monitor.requireSound();
          if (inherited) throw inherited;
          const failure = await this.#round(first, copies, check);
          if (!failure) break;
          if (tries > 0) throw failure;
        }
        if (code[0] !== STATUS.ok) return code[0];
        first = undefined;
      }
    } finally {
      if (texture !== buffer) backend.release(texture);
    }
    if (words !== into) into.set(words);
    return STATUS.ok;
  }

  /** Fills the parts of the copies, unless the status is bad. Gives the driver's failure, if there was one. */
  async #round(status: Copy | undefined, copies: readonly Copy[], check: () => void): Promise<Error | undefined> {
    const { backend, monitor, pool } = this;
    const { surface } = backend;
    const all = status ? [status, ...copies] : copies;
    const bytes = all.reduce((sum, copy) => sum + sizeOf(copy), TEXEL_SIZE);
    const buffers = new Map<Copy, PackBuffer>();
    const turn = pool.reserve(bytes);
    try {
      if (turn) await turn;
      check();
      const packed = this.#packing(() => this.#pack(all, buffers));
      // Fetching is a question to the driver, so where later work would hold that up, it is waited for too.
      if (backend.profile.isSerial) await backend.beforeRead();
      else await fence(surface.gl, () => backend.isOpen && !surface.isLost());
      monitor.requireSound();
      check();
      return this.#packing(() => {
        const { gl } = surface;
        const fetch = (copy: Copy): ArrayOf => {
          gl.bindBuffer(gl.PIXEL_PACK_BUFFER, (buffers.get(copy) as PackBuffer).handle);
          gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, copy.part);
          return copy.part;
        };
        if (!status || new Uint32Array(fetch(status).buffer)[0] === STATUS.ok) copies.forEach(fetch);
        // The count comes last, so that it also shows that the context was alive for the data.
        return this.#settle(packed, countIn(fetch(packed.tick)) === packed.count);
      });
    } finally {
      pool.release(bytes, [...buffers.values()]);
    }
  }

  /** Queues the copies, each into a buffer that it adds to `buffers`, and ends the period. */
  #pack(copies: readonly Copy[], buffers: Map<Copy, PackBuffer>): Packed {
    const { monitor } = this;
    const { textures } = monitor.renderer;
    const { gl } = textures;
    const ledger = monitor.ledger as Ledger;
    // The tick must be the last draw, and a shared context's owner may have drawn since.
    if (ledger.isSoftware && monitor.surface.isShared) ledger.note();
    const head = ledger.latest();
    const tick = texelOf(head, rowOf(head), new head.format.array(4));
    // A GPU may drop a batch of copies, which a tick after them shows. A rasteriser needs it first: see `Ledger`.
    for (const copy of ledger.isSoftware ? [tick, ...copies] : [...copies, tick]) {
      const { texture, page, top, columns, rows } = copy;
      const { channels, type } = texture.format;
      buffers.set(copy, this.pool.take(sizeOf(copy)));
      // Should the copies be dropped, what an earlier read left here must not pass for the count.
      if (copy === tick) gl.bufferSubData(gl.PIXEL_PACK_BUFFER, 0, tick.part);
      textures.into([texture], page, () => gl.readPixels(0, top, columns, rows, gl[channels], gl[type], 0));
    }
    const { period, bytesInFlight } = monitor;
    monitor.unsettled.push(period);
    monitor.period = {};
    return { tick, count: head.count, period, bytesInFlight };
  }

  /** Tells the monitor what a round has found, and gives the failure that touches the round, if any. */
  #settle({ count, period, bytesInFlight }: Packed, isWhole: boolean): Error | undefined {
    const { monitor } = this;
    // Another read may have settled the round's own period, and then a failure of this transfer goes to the open one.
    const open = monitor.period;
    monitor.checkErrors();
    // When the GPU's process dies a read does nothing, and the context admits it only in a later turn.
    monitor.requireSound(!isWhole);
    if (!isWhole && !period.failure && !open.failure) monitor.fail(droppedError());
    monitor.bytesInFlight = Math.max(0, monitor.bytesInFlight - bytesInFlight);
    const failure = period.failure ?? open.failure;
    if (failure) return failure;
    // The count has come through all the earlier periods too.
    monitor.unsettled.splice(0, monitor.unsettled.indexOf(period) + 1);
    monitor.ledger?.found(count);
    return undefined;
  }

  /** Runs GL calls that bind pack buffers. One that stayed bound would catch the texels of the next plain read. */
  #packing<T>(work: () => T): T {
    const { gl } = this.backend.surface;
    return this.backend.transfer(() => {
      try {
        return work();
      } finally {
        gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
      }
    });
  }
}
