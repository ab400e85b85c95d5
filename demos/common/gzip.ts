/**
 * The bytes of a visitor's file, unzipped if it is gzipped. Its first bytes tell, not its name, since a browser may
 * unzip a download and keep the `.gz`. It gives up as soon as there are more than `megabytes`.
 */
export async function unzippedBytes(file: File, megabytes: number): Promise<ArrayBuffer> {
  function checkSize(bytes: number): void {
    if (bytes > megabytes * 1e6) throw new Error(`it is too large: the limit is ${megabytes} MB, unzipped`);
  }
  checkSize(file.size);
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b) return file.arrayBuffer();

  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0; ; ) {
    const { done, value } = await reader.read().catch((cause) => {
      throw new Error("its gzip data is damaged or cut short", { cause });
    });
    if (done) return new Blob(chunks).arrayBuffer();
    size += value.length;
    checkSize(size);
    chunks.push(value);
  }
}
