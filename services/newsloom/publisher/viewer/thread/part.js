// The part of a thread that the address names: a strand or a day, and a page of either.
import { getThread, listStrands } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, dayNamed, ZONE } from "../core/format.js";
import { remember, threadHref, withOptions } from "../core/route.js";
import { Story } from "./story.js";

const PAGE = 500; // Articles. A graph of more would be slow to draw.

export const WHOLE = { strand: "", day: "", page: "" };

export function partHref({ channel, id }, options) {
  return threadHref(channel, id, { view: "graph", ...options });
}

export function strandName({ words, title }) {
  return words.join(", ") || title || "Untitled";
}

const unlessMissing = (error) => {
  if (error.status !== 404) throw error;
};

/**
 * A part that no longer exists gives way to the whole thread. So does one without the article
 * `sought`, if the thread has it. A path may cross pages, so in a part too long for one, only the
 * articles of `path` are loaded.
 */
export async function loadPart({ route, signal }, { path, sought }) {
  const { start, end, strand, day, page } = route.options;
  const get = (query) => getThread(route.channel, route.id, { ...query, limit: PAGE }, signal);
  async function ask(query) {
    if (!path) return get(query);
    const unpaged = { ...query, page: "" };
    const all = await get(unpaged);
    if (!all.later) return start || end ? get({ ...unpaged, start, end }) : all;
    const first = await get({ ...unpaged, start, end, path });
    const shown = first.later && query.page ? await get({ ...query, start, end, path }) : first;
    return { ...shown, isPath: true };
  }
  const part = { strand, day, zone: day && ZONE };
  let isPart = Boolean(strand || day);
  let answer = await ask({ ...part, page }).catch(unlessMissing);
  if (answer?.earlier && !answer.articles.length) {
    answer = await ask({ ...part, page: answer.previous_page });
  }
  if (!(answer?.articles.length || answer?.isPath)) [answer, isPart] = [await ask({}), false];
  if (sought && !answer.articles.some(({ key }) => key === sought)) {
    const within = isPart && (await ask({ ...part, article: sought }).catch(unlessMissing));
    const found = within || (await ask({ article: sought }).catch(unlessMissing));
    if (found) [answer, isPart] = [found, Boolean(within)];
  }
  // A merged id leads to the survivor, whose address is the one to share.
  route.id = answer.thread.id;
  remember(route, { ...(!isPart && WHOLE), page: answer.page });
  const story = new Story(answer);
  story.part = isPart && (await partName({ route, signal }));
  return story;
}

async function partName({ route, signal }) {
  const { strand, day } = route.options;
  const { strands = [] } = strand ? await listStrands(route.channel, route.id, signal) : {};
  const named = strands.filter(({ id }) => id === Number(strand)).map(strandName);
  return [...named, day && dayNamed(day)].filter(Boolean).join(" · ");
}

/** What stands above the articles, and what below. */
export function partLinks(route, story) {
  const { part, articles, earlier, later, previous_page, next_page, isPath } = story;
  const link = (changes, text) =>
    h("a", { href: withOptions(route, { ...changes, article: "" }) }, text);
  const pager = (page, text) => page && h("p.pager", link({ page }, text));
  const size = count(earlier + articles.length + later, "article");
  return [
    [
      part &&
        h(
          "p.part",
          h("b", { dir: "auto" }, part),
          !isPath && h("span.meta", size),
          link(WHOLE, "Whole thread"),
        ),
      pager(previous_page, `↑ ${count(earlier, "earlier article")}`),
    ],
    pager(next_page, `↓ ${count(later, "later article")}`),
  ];
}
