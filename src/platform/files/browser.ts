// What a page has in place of node.ts.

function refuse(): never {
  throw new Error("imread and imwrite need Node. In a page, use gpu.image() and gpu.show()");
}

export { refuse as readImage, refuse as writeImage };
