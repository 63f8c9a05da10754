// Search results, grouped by thread.
import { exportSearch } from "../core/api.js";
import { fill, h, holdingStill, separated, withKey } from "../core/dom.js";
import { count } from "../core/format.js";
import { follow } from "../core/live.js";
import { threadHref } from "../core/route.js";
import { articleRow } from "../parts/article.js";
import { exportButtons, workButton } from "../parts/controls.js";
import { threadBadges, threadCounts, threadTitle } from "../parts/summary.js";
import { finder } from "./found.js";

export async function results(context, query, nothing) {
  const { channel } = context.route;
  const { asked, load, forget, openPage, openThread } = finder(context, query);
  const element = h("div.results");
  let loading;

  async function refresh() {
    const mine = (loading = load());
    const found = await mine;
    if (mine === loading) holdingStill(element, () => fill(element, content(found)));
    return found;
  }

  function refreshAll() {
    forget();
    return refresh();
  }

  /** The button goes when it is pressed, so the keyboard carries on from the first row it adds. */
  function moreButton(label, open) {
    return workButton(label, async () => {
      const rows = () =>
        [...element.querySelectorAll(".article-row")].map((row) => row.dataset.key);
      const before = new Set(rows());
      open();
      await refresh();
      const added = rows().find((key) => !before.has(key));
      withKey(element, added)?.querySelector(".stop").focus({ preventScroll: true });
    });
  }

  function content({ groups, matches, partial, more }) {
    if (!groups.length) return nothing();
    const total = `${partial ? "At least " : ""}${count(matches, "article")}`;
    const save = (format) => exportSearch(channel, asked(), format);
    const label = `Export all ${partial ? "matches" : matches.toLocaleString()}`;
    return [
      h("div.controls", h("span.meta", total), exportButtons("search", save, label)),
      h("ol", groups.map(group)),
      more && moreButton("More results", openPage),
    ];
  }

  function group({ thread, articles, matches, partial }) {
    const lead = (article) => article.title && h("p.lead", { dir: "auto" }, article.lead);
    const rows = articles.map((article) => articleRow(channel, article, lead(article)));
    if (thread.articles === 1) return h("li.result", h("ol", rows), threadBadges(thread));

    const all = `${partial ? "at least " : ""}${count(matches, "match", "matches")}`;
    const address = threadHref(channel, thread.id);
    return h(
      "li.result",
      { "data-key": thread.id },
      h("h2", h("a.headline.stop", { href: address, dir: "auto" }, threadTitle(thread))),
      h("p.meta", separated(threadCounts(thread), " · "), threadBadges(thread)),
      h("ol.nested", rows),
      rows.length < matches &&
        h(
          "p.group.rest",
          h("span", `${rows.length.toLocaleString()} of ${all}`),
          moreButton("More matches", () => openThread(thread.id)),
        ),
    );
  }

  // Any amendment may change a count or the export, even that of an article which is not listed.
  const amends = (update) => update?.kind !== "KIND_ARTICLE_ADDED" || update.removed_keys.length;
  const { sequence, history } = await refresh();
  follow(context, { after: sequence, history }, refreshAll, amends);
  return element;
}
