// What a search has found, as far as the reader has opened it.
import { search } from "../core/api.js";

const MATCHES_AT_ONCE = 200;

/**
 * `place` holds how many pages are open, of the threads and of each thread's matches. It also
 * holds the sequence number of the first answer, so that later articles shift nothing.
 */
export function finder({ route, place, signal }, query) {
  Object.assign(place, { pages: place.pages ?? 1, opened: place.opened ?? new Map() });
  const asked = () => ({ ...query, through: place.through });
  let answers = new Map();

  async function pages(wanted, options) {
    const [known, loaded] = [answers, []]; // An answer on its way must not outlive `forget`.
    for (let page = ""; loaded.length < wanted && (page || !loaded.length);) {
      const name = `${options?.thread} ${page}`;
      const request = { ...asked(), ...options, page };
      loaded.push(known.get(name) ?? (await search(route.channel, request, signal)));
      known.set(name, loaded.at(-1));
      place.through ??= loaded[0].sequence;
      page = loaded.at(-1).next_page;
    }
    return loaded;
  }

  // A thread may come again among older matches, and then those count towards its first place.
  async function group(parts, partial) {
    const [{ thread, articles }] = parts;
    const opened = place.opened.get(thread.id);
    const matches = parts.reduce((sum, part) => sum + part.matches, 0);
    if (!opened) return { thread, articles, matches, partial };
    const loaded = await pages(opened, { thread: thread.id, per_thread: MATCHES_AT_ONCE });
    const found = loaded.flatMap(({ groups }) => groups[0]?.articles ?? []);
    return { thread, articles: found, matches: loaded[0].matches, partial: false };
  }

  async function load() {
    const loaded = await pages(place.pages);
    const [{ sequence, history, matches, partial }, last] = [loaded[0], loaded.at(-1)];
    const byThread = Map.groupBy(
      loaded.flatMap(({ groups }) => groups),
      ({ thread }) => thread.id,
    );
    const more = Boolean(last.next_page);
    const groups = [...byThread.values()].map((parts) => group(parts, partial && more));
    return { sequence, history, matches, partial, more, groups: await Promise.all(groups) };
  }

  return {
    asked,
    load,
    forget: () => (answers = new Map()),
    openPage: () => place.pages++,
    openThread: (id) => place.opened.set(id, (place.opened.get(id) ?? 0) + 1),
  };
}
