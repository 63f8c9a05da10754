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
 * `sought`, if the thread has it. A path may cross pages, so `isPath` asks for none.
 */
export async function loadPart({ route, signal }, { isPath, sought }) {
  const { start, end, strand, day, page } = route.options;
  const ask = (query) =>
    getThread(
      route.channel,
      route.id,
      { ...query, ...(isPath ? { start, end } : { limit: PAGE }) },
      signal,
    );
  const part = { strand, day, zone: day && ZONE };
  let isPart = Boolean(strand || day);
  let answer = await ask({ ...part, page: !isPath && page }).catch(unlessMissing);
  if (answer?.earlier && !answer.articles.length) {
    answer = await ask({ ...part, page: answer.previous_page });
  }
  if (!answer?.articles.length) [answer, isPart] = [await ask({}), false];
  if (sought && !isPath && !answer.articles.some(({ key }) => key === sought)) {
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
export function partLinks(route, { part, articles, earlier, later, previous_page, next_page }) {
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
          h("span.meta", size),
          link(WHOLE, "Whole thread"),
        ),
      pager(previous_page, `↑ ${count(earlier, "earlier article")}`),
    ],
    pager(next_page, `↓ ${count(later, "later article")}`),
  ];
}
