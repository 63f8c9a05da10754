// Search results, grouped by thread.
import { exportSearch, search } from "../core/api.js";
import { fill, h, separated } from "../core/dom.js";
import { count, DAY } from "../core/format.js";
import { reloadOnAmendment } from "../core/live.js";
import { threadHref } from "../core/route.js";
import { articleRow } from "../parts/article.js";
import { checkbox, exportButtons, workButton } from "../parts/controls.js";
import { empty, failure } from "../parts/states.js";
import { threadBadges, threadCounts, threadTitle } from "../parts/summary.js";

const MOST_IN_THREAD = 200;

export async function searchPage(context) {
  const { route } = context;
  const query = queryOf(route.options);
  const title = query.q ? `Search: ${query.q}` : "Search";
  const body = Object.values(query).some(Boolean)
    ? await results(context, query).catch((error) => failure(error, context.reload))
    : empty("Search the wire", 'Every word must occur. "Double quotes" make a phrase.');
  return { title, element: h("div.narrow", h("h1", title), filters(route), body) };
}

function queryOf({ q, source, category, advisory, since, until }) {
  return {
    q,
    source,
    category,
    advisory: advisory && "true",
    since: since && Date.parse(since),
    until: until && Date.parse(until) + DAY,
  };
}

function filters(route) {
  const form = "search";
  const field = (label, name, type) =>
    h("label.field", label, h("input", { form, name, type, value: route.options[name] }));
  return h(
    "div.filters",
    field("From (UTC)", "since", "date"),
    field("To", "until", "date"),
    field("Source", "source"),
    field("Category", "category"),
    checkbox("Withdrawal notices", {
      form,
      name: "advisory",
      checked: Boolean(route.options.advisory),
    }),
    h("button", { form }, "Filter"),
  );
}

async function results(context, query) {
  const { channel } = context.route;
  const load = (page, per_thread) =>
    search(channel, { ...query, page, per_thread }, context.signal);
  let found = await load();
  reloadOnAmendment(context, found.sequence, found.history);
  if (!found.groups.length) {
    return empty(
      "Nothing matches",
      "Every word must occur. Try fewer words, or clear the filters.",
    );
  }

  const groups = (page) =>
    found.groups.map((group) => resultGroup(channel, group, () => load(page, MOST_IN_THREAD)));
  const list = h("ol", groups());
  const more = workButton("More results", async () => {
    const page = found.next_page;
    found = await load(page);
    list.append(...groups(page));
    more.hidden = !found.next_page;
  });
  more.hidden = !found.next_page;
  const total = `${found.partial ? "At least " : ""}${count(found.matches, "article")}`;
  const exports = exportButtons("search", (format) => exportSearch(channel, query, format));
  return h("div.results", h("div.controls", h("span.meta", total), exports), list, more);
}

function resultGroup(channel, { thread, matches, articles }, loadAll) {
  const lead = (article) => article.title && h("p.lead", { dir: "auto" }, article.lead);
  const rows = (found) => found.map((article) => articleRow(channel, article, lead(article)));
  if (thread.articles === 1) return h("li.result", h("ol", rows(articles)), threadBadges(thread));

  const rest = Math.min(matches, MOST_IN_THREAD) - articles.length;
  const list = h("ol.nested", rows(articles));
  const more = workButton(count(rest, "more match", "more matches"), async () => {
    const group = (await loadAll()).groups.find((one) => one.thread.id === thread.id);
    fill(list, rows(group?.articles ?? articles));
    more.remove();
  });
  const address = threadHref(channel, thread.id);
  return h(
    "li.result",
    { "data-key": thread.id },
    h("h2", h("a.headline.stop", { href: address, dir: "auto" }, threadTitle(thread))),
    h("p.meta", separated(threadCounts(thread), " · "), threadBadges(thread)),
    list,
    rest > 0 && more,
  );
}
