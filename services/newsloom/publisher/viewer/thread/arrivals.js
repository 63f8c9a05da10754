// Tells new articles, which can wait for the reader, from those that were moved into the thread.
import { listUpdates } from "../core/api.js";

export function arrivals({ route, signal }) {
  let keys = [];
  let after = 0;

  /**
   * The keys that `latest` adds to `shown`, in order of arrival, or undefined if a merge or a move
   * brought any of them. The stream cannot say, since a hidden tab does not follow it.
   */
  return async function between(shown, latest) {
    const isAdded = (key) => latest.byKey.has(key) && !shown.byKey.has(key);
    const added = latest.articles.filter(({ key }) => isAdded(key));
    if (!added.length) return [];
    const query = { after: Math.max(after, shown.sequence), thread: latest.thread.id };
    const { updates } = await listUpdates(route.channel, query, signal);
    const arrived = updates.filter(({ kind }) => kind === "KIND_ARTICLE_ADDED");
    keys = [...new Set([...keys, ...arrived.map(({ key }) => key)])].filter(isAdded);
    after = latest.sequence;
    return keys.length === added.length ? keys : undefined;
  };
}
