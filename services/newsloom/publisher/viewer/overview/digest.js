// A thread's main developments, day by day, in the wire's own words.
import { exportDigest } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, dayNamed, titleSetting, ZONE } from "../core/format.js";
import { withOptions } from "../core/route.js";
import { byline, headline } from "../parts/article.js";
import { exportButtons, toggle } from "../parts/controls.js";
import { partHref, strandName } from "../thread/part.js";

const MOST_DEVELOPMENTS = 1000;

export const digestQuery = ({ options }) => ({
  zone: ZONE,
  limit: options.more && MOST_DEVELOPMENTS,
});

export function digestList(route, { thread, days, partial }, strands) {
  const names = new Map(strands.map((strand) => [strand.id, strandName(strand)]));
  const development = (day, { quote, strand }) =>
    h(
      "li",
      { "data-key": quote.key },
      h(
        "a.headline.stop",
        { href: partHref(route, { day, article: quote.key }), ...titleSetting(headline(quote)) },
        headline(quote),
      ),
      quote.title && quote.lead && h("p.lead", { dir: "auto" }, quote.lead),
      h(
        "div.source",
        byline(quote),
        names.has(strand) && h("a.meta", { href: partHref(route, { strand }) }, names.get(strand)),
      ),
    );
  const dayRow = ({ day, reports, developments }) =>
    h(
      "li.day",
      h(
        "header",
        h("h3", dayNamed(day)),
        h("a.meta", { href: partHref(route, { day }) }, count(reports, "report")),
      ),
      h(
        "ol",
        developments.map((one) => development(day, one)),
      ),
    );
  const save = (format) =>
    exportDigest(route.channel, thread.id, { ...digestQuery(route), format });
  const more =
    !route.options.more && h("a", { href: withOptions(route, { more: 1 }) }, "Show more");
  return [
    h(
      "header.controls",
      h("h2", "Main developments"),
      toggle(route, "newest", "Newest first"),
      exportButtons(`digest-${thread.id}`, save, "Export digest"),
    ),
    partial && h("p.note", "The lesser developments are left out. ", more),
    h("ol", (route.options.newest ? days.toReversed() : days).map(dayRow)),
  ];
}
