// Looks a query up among the reference's names, and in the manual's text.

export type Name = [name: string, entryPoint: string, address: string];

export interface Hit {
  title: string;
  /** The page that it is on. */
  page: string;
  url: string;
  /** HTML from Pagefind, which escapes the text and marks the matches. A name has none. */
  excerpt?: string;
}

interface Section {
  title: string;
  url: string;
  excerpt: string;
  weighted_locations: { balanced_score: number }[];
}

interface Pagefind {
  options(options: { baseUrl: string; excerptLength: number }): Promise<void>;
  search(
    query: string,
  ): Promise<{ results: { data(): Promise<{ meta: { title: string }; sub_results: Section[] }> }[] }>;
}

const [MOST_NAMES, MOST_PAGES, MOST_SECTIONS] = [5, 8, 2];

/** Whole names come before beginnings of names, and short names before long. A method is found without its class. */
function namesLike(query: string, names: Name[], root: URL): Hit[] {
  const wanted = query.toLowerCase().replace(/^(gpu)?\.|\(\)?$/g, "");
  const rankOf = (name: string) => {
    const forms = [name, name.slice(name.indexOf(".") + 1)].map((form) => form.toLowerCase());
    return forms.includes(wanted) ? 2 : Number(forms.some((form) => form.startsWith(wanted)));
  };
  return names
    .filter(([name]) => rankOf(name) > 0)
    .sort(([a], [b]) => rankOf(b) - rankOf(a) || a.length - b.length)
    .slice(0, MOST_NAMES)
    .map(([title, page, address]) => ({ title, page, url: new URL(address, root).href }));
}

async function sectionsAbout(query: string, pagefind: Pagefind): Promise<Hit[]> {
  const { results } = await pagefind.search(query);
  const scoreOf = ({ weighted_locations }: Section) =>
    weighted_locations.reduce((sum, { balanced_score }) => sum + balanced_score, 0);
  return (await Promise.all(results.slice(0, MOST_PAGES).map((result) => result.data()))).flatMap(
    ({ meta, sub_results }) =>
      sub_results
        .toSorted((a, b) => scoreOf(b) - scoreOf(a))
        .slice(0, MOST_SECTIONS)
        .map(({ title, url, excerpt }) => ({ title, url, excerpt, page: meta.title })),
  );
}

/** Fetches the index from the site at `root`, and returns the function that searches it. */
export async function loadLookup(root: URL): Promise<(query: string) => Promise<Hit[]>> {
  const [pagefind, names]: [Pagefind, Name[]] = await Promise.all([
    import(/* @vite-ignore */ new URL("search/pagefind.js", root).href),
    fetch(new URL("search/names.json", root)).then((reply) => reply.json()),
  ]);
  await pagefind.options({ baseUrl: root.pathname, excerptLength: 22 });
  return async (query) => {
    const named = namesLike(query, names, root);
    const isNew = ({ url }: Hit) => !named.some((hit) => hit.url === new URL(url, root).href);
    return [...named, ...(await sectionsAbout(query, pagefind)).filter(isNew)];
  };
}
