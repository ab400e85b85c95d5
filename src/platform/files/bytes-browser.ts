// What a page has in place of bytes-node.ts.

function refuse(): never {
  throw new Error(
    "a page has no paths. To read, pass a Blob or bytes, such as `await response.blob()`; to write, pass null and take the bytes",
  );
}

export { refuse as pathOf, refuse as readBytes, refuse as writeBytes };
