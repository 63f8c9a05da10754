// Which rows a kill, a correction or an edit may have touched. Those cannot wait for the reader.

export function amendments() {
  const related = new Map();
  let touched = new Set();
  let isUnknown = false;

  /** `update` is null for updates that were missed. */
  function note(update) {
    if (!update) return (isUnknown = true);
    const ids = [...update.threads.map(({ id }) => id), ...update.removed_threads];
    // After a merge or a split, a row may show a headline that another thread now holds.
    const kin = new Set(ids.flatMap((id) => [id, ...(related.get(id) ?? [])]));
    if (ids.length > 1) for (const id of ids) related.set(id, kin);
    if (update.kind !== "KIND_ARTICLE_ADDED") touched = touched.union(kin);
    return true;
  }

  /** Gives what `load` gives, and a test for the threads that were touched before it, if any. */
  async function during(load) {
    const [ids, all] = [touched, isUnknown];
    [touched, isUnknown] = [new Set(), false];
    try {
      return [await load(), (all || ids.size > 0) && ((id) => all || ids.has(id))];
    } catch (error) {
      [touched, isUnknown] = [touched.union(ids), isUnknown || all];
      throw error;
    }
  }

  return { note, during };
}
