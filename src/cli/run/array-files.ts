// Which files hold arrays, as opposed to images. Their readers and writers are brooklet/io's.

const FORMATS = { npy: "npy", npz: "npz", csv: "csv", tsv: "csv", wav: "wav", mtx: "mtx" } as const;

export type ArrayFormat = (typeof FORMATS)[keyof typeof FORMATS];

export const ARRAY_EXTENSIONS: readonly string[] = Object.keys(FORMATS).map((extension) => `.${extension}`);

const NAMED = /\.(npy|npz|csv|tsv|wav|mtx)(\.gz)?$/i;

export const arrayFormatOf = (path: string): ArrayFormat | undefined =>
  FORMATS[NAMED.exec(path)?.[1].toLowerCase() as keyof typeof FORMATS];

/** Splits `table.csv:x,y` or `data.npz:a` into the file and the part of it that is wanted. */
export function splitPart(text: string): { path: string; part?: string } {
  const [, path = text, part] = /^(.*?\.(?:npz|csv|tsv)(?:\.gz)?):(.+)$/is.exec(text) ?? [];
  return { path, part };
}
