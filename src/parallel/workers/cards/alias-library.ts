// Writes a 64-bit ELF shared library that holds no code: it stands for another library, with one function replaced.

const MACHINE = process.arch === "arm64" ? 183 : 62;
const [PT_LOAD, PT_DYNAMIC, PT_GNU_STACK] = [1, 2, 0x6474e551];
const [DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT] = [1, 4, 5, 6, 10, 11];
const [SHARED_OBJECT, READ_WRITE, GLOBAL_FUNCTION, ABSOLUTE] = [3, 6, 0x12, 0xfff1];
const [HEADER_SIZE, SEGMENT_SIZE, SYMBOL_SIZE] = [64, 56, 24];
/** Where each table starts in the file, with room to spare. */
const [DYNAMIC, HASH, SYMBOLS, STRINGS] = [256, 384, 448, 512];

const u16 = (...values: number[]): Uint8Array => new Uint8Array(Uint16Array.from(values).buffer);
const u32 = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
const u64 = (...values: (number | bigint)[]): Uint8Array => new Uint8Array(BigUint64Array.from(values, BigInt).buffer);

/** A library whose `symbol` is at `address` in this process. Its other symbols are those of the library `original`. */
export function aliasLibrary(original: string, symbol: string, address: bigint): Buffer {
  const strings = Buffer.from(`\0${symbol}\0${original}\0`);
  const file = Buffer.alloc(STRINGS + strings.length);
  const write = (at: number, ...parts: Uint8Array[]): void => file.set(Buffer.concat(parts), at);
  const segment = (type: number, at: number, size: number): Uint8Array =>
    Buffer.concat([u32(type, READ_WRITE), u64(at, at, at, size, size, type === PT_LOAD ? 2 ** 16 : 8)]);

  // The magic number; then 64 bits, little-endian, version 1.
  write(0, Buffer.from("\x7fELF\x02\x01\x01"));
  write(16, u16(SHARED_OBJECT, MACHINE), u32(1), u64(0, HEADER_SIZE, 0), u32(0), u16(HEADER_SIZE, SEGMENT_SIZE, 3));
  write(
    HEADER_SIZE,
    segment(PT_LOAD, 0, file.length),
    segment(PT_DYNAMIC, DYNAMIC, HASH - DYNAMIC),
    // Without this one, the system would make the stack executable.
    segment(PT_GNU_STACK, 0, 0),
  );
  write(
    DYNAMIC,
    u64(DT_NEEDED, symbol.length + 2, DT_HASH, HASH),
    u64(DT_STRTAB, STRINGS, DT_STRSZ, strings.length),
    u64(DT_SYMTAB, SYMBOLS, DT_SYMENT, SYMBOL_SIZE),
  );
  // One bucket and two symbols, of which the first is always empty. The bucket holds the second.
  write(HASH, u32(1, 2, 1));
  write(SYMBOLS + SYMBOL_SIZE, u32(1), u16(GLOBAL_FUNCTION, ABSOLUTE), u64(address));
  write(STRINGS, strings);
  return file;
}
