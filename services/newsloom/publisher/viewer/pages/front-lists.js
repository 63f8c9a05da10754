// The three lists of the front page, and how one snapshot of them differs from the next.
import { listThreads } from "../core/api.js";
import { HOUR } from "../core/format.js";

const LISTS = ["breaking", "running", "recent"];
const PAGE = 40;
const MOST_RECENT = 30;
// On one agency's wire, background threads reach 1 to 2 and breaking stories 2 to 7.
const BREAKING_SCORE = 2;

export function pageCount(route) {
  return Math.min(Number(route.options.pages) || 1, 25);
}

export async function loadFront(route, order, signal) {
  const { routine, muted } = route.options;
  const flags = { include_routine: routine && "true", include_muted: muted && "true" };
  const list = (options) =>
    listThreads(route.channel, { ...flags, ...options }, signal).catch((error) => {
      if (error.status !== 404) throw error;
      return { sequence: 0, threads: [] }; // The channel has had no article yet.
    });
  const stories = { order, min_reports: 2, limit: PAGE };
  let [page, rising, recent] = await Promise.all([
    list(stories),
    list({ order: "breaking", min_reports: 2, limit: 3 }),
    list({ order: "latest", limit: 2 * PAGE }),
  ]);
  const { channel, sequence, history, clock_ms } = recent;
  const running = [...page.threads];
  while (page.next_page && running.length < PAGE * pageCount(route)) {
    page = await list({ ...stories, page: page.next_page });
    running.push(...page.threads);
  }
  const score = (thread) => thread.breaking * 0.5 ** ((clock_ms - thread.breaking_ms) / HOUR);
  const breaking = rising.threads.filter((thread) => score(thread) >= BREAKING_SCORE);
  const above = new Set(order === "largest" ? [] : breaking.map((thread) => thread.id));
  return {
    channel,
    sequence,
    history,
    clock_ms,
    breaking: breaking.filter((thread) => above.has(thread.id)),
    running: running.filter((thread) => !above.has(thread.id)),
    recent: recent.threads.filter((thread) => thread.reports < 2).slice(0, MOST_RECENT),
    more: Boolean(page.next_page),
  };
}

/** The threads of `shown` in the same places, but as they now stand. */
export function amend(shown, latest) {
  const now = new Map(LISTS.flatMap((list) => latest[list]).map((thread) => [thread.id, thread]));
  const amended = LISTS.map((list) => [list, shown[list].flatMap(({ id }) => now.get(id) ?? [])]);
  return { ...shown, ...Object.fromEntries(amended) };
}

export function changedThreads(shown, latest) {
  const changed = LISTS.flatMap((list) => {
    const before = new Set(shown[list].map((thread) => thread.id));
    const isNews = (thread) => thread.changed > shown.sequence || !before.has(thread.id);
    return latest[list].filter(isNews).map((thread) => thread.id);
  });
  return new Set(changed).size;
}
