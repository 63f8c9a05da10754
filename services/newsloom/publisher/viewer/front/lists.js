// The three lists of the front page, and how one snapshot of them differs from the next.
import { listThreads } from "../core/api.js";

const LISTS = ["breaking", "running", "recent"];
const PAGE = 40;
const MOST_RECENT = 30;

export function pageCount(route) {
  return Math.min(Number(route.options.pages) || 1, 25);
}

export async function loadFront({ route, signal }, order, filters) {
  const list = (options) =>
    listThreads(route.channel, { ...filters, ...options }, signal).catch((error) => {
      if (error.status !== 404) throw error;
      return { sequence: 0, threads: [] }; // The channel has had no article yet.
    });
  const stories = { order, min_reports: 2, limit: PAGE };
  const answers = await Promise.all([
    list(stories),
    list({ order: "latest", limit: 2 * PAGE }),
    ["latest", "breaking"].includes(order) && list({ ...stories, order: "top", limit: 1 }),
  ]);
  let [page, recent, top] = answers;
  const { breaking = [] } = top || page;
  const [{ sequence, history }] = answers.filter(Boolean).sort((a, b) => a.sequence - b.sequence);
  const running = [...page.threads];
  while (page.next_page && running.length < PAGE * pageCount(route)) {
    page = await list({ ...stories, page: page.next_page });
    running.push(...page.threads);
  }
  // The wire moves on between the calls, so a thread may be in two of the answers.
  const listed = new Set();
  const once = (threads) => threads.filter(({ id }) => !listed.has(id) && listed.add(id));
  return {
    channel: route.channel,
    sequence,
    history,
    clock_ms: recent.clock_ms,
    breaking: once(breaking),
    running: once(running),
    recent: once(recent.threads.filter(({ reports }) => reports < 2).slice(0, MOST_RECENT)),
    more: Boolean(page.next_page),
  };
}

const byId = (front) =>
  new Map(LISTS.flatMap((list) => front[list]).map((thread) => [thread.id, thread]));

export const isBlank = (front) => !byId(front).size;

/** The threads of `shown` in the same places, with those that are `stale` as they now stand. */
export function amend(shown, latest, stale) {
  const now = byId(latest);
  const current = (thread) => (stale(thread.id) ? (now.get(thread.id) ?? []) : thread);
  const amended = LISTS.map((list) => [list, shown[list].flatMap(current)]);
  return { ...shown, ...Object.fromEntries(amended) };
}

export function changedThreads(shown, latest) {
  const before = byId(shown);
  // A story of an earlier day has not changed just because its thread goes on.
  const state = (thread) => thread?.period?.reports ?? thread?.changed;
  return [...byId(latest)].filter(([id, thread]) => state(thread) !== state(before.get(id))).length;
}

export function startsBreaking(shown, latest) {
  return latest.breaking.some(({ id }) => !shown.breaking.some((thread) => thread.id === id));
}
