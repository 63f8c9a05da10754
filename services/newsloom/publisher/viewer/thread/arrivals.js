// Tells new articles, which can wait for the reader, from changes that must show at once.
import { listUpdates } from "../core/api.js";

export function arrivals({ route, signal }) {
  let keys = [];
  let [from, after] = [0, 0];

  /**
   * Compares two snapshots of a thread. `arrived` has the new articles' keys in order, if nothing
   * else happened, and `removed` says whether any text may have gone. The stream cannot say, since
   * a hidden tab does not follow it, and nor can the snapshots, which may hold only a part.
   */
  return async function between(shown, latest) {
    if (from !== shown.sequence) [keys, from, after] = [[], shown.sequence, shown.sequence];
    const query = { after, thread: latest.thread.id };
    const answer = await listUpdates(route.channel, query, signal);
    const updates = answer.updates.filter(({ sequence }) => sequence <= latest.sequence);
    after = latest.sequence;
    keys = [...keys, ...updates.map(({ key }) => key)];
    const isMissingSome = answer.more || answer.reset;
    const onlyGrew =
      !isMissingSome &&
      updates.every(({ kind }) => kind === "KIND_ARTICLE_ADDED") &&
      latest.thread.id === shown.thread.id &&
      latest.thread.articles === shown.thread.articles + keys.length;
    const removed = isMissingSome || updates.some(({ removed_keys }) => removed_keys.length);
    return { arrived: onlyGrew && keys, removed };
  };
}
