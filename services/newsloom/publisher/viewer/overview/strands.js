// A thread's strands, one to a row, along a shared axis of time.
import { h, svg } from "../core/dom.js";
import { count, DAY, HOUR, shortDay, timeOfDay, when } from "../core/format.js";
import { headline } from "../parts/article.js";
import { partHref, strandName } from "../thread/part.js";

const HEIGHT = 30;
const MOST_TICKS = 5;
const NOT_A_BARE_DATE = 1; // A tick at UTC midnight is still a time.

export function strandChart(route, { strands, start_ms, span_ms }) {
  const end = start_ms + span_ms * strands[0].activity.length;
  const share = (ms) => (ms - start_ms) / (end - start_ms);
  const ticks = tickTimes(start_ms, end);
  const most = Math.max(...strands.flatMap(({ activity }) => activity));
  // A label at the very end would run off the page.
  const labels = ticks
    .filter((ms) => share(ms) < 0.88)
    .map((ms) => {
      const label = h(
        "span",
        (new Date(ms).getHours() ? timeOfDay : shortDay)(ms + NOT_A_BARE_DATE),
      );
      label.style.left = `${100 * share(ms)}%`;
      return label;
    });
  const row = (strand) =>
    h(
      "li",
      { "data-key": `strand-${strand.id}` },
      h(
        "a.strand.stop",
        { href: partHref(route, { strand: strand.id }) },
        h(
          "span.name",
          strand.words.length && h("b", { dir: "auto" }, strandName(strand)),
          h("span.meta", count(strand.reports, "report")),
        ),
        h(
          "span.typical",
          h("bdi", headline(strand.typical)),
          " ",
          h(
            "span.meta",
            [strand.typical.source, shortDay(strand.typical.published_ms)]
              .filter(Boolean)
              .join(" · "),
          ),
        ),
        bars(strand, most, ticks.map(share)),
      ),
    );
  return [
    h("header", h("h2", "Strands"), h("div.axis.meta", { "aria-hidden": "true" }, labels)),
    h("ol", strands.map(row)),
  ];
}

// Heights go by the square root, so that a small strand's shape shows beside a large one's.
function bars({ activity, first_ms, latest_ms }, most, ticks) {
  const columns = activity.map((reports, span) => {
    const height = HEIGHT * Math.sqrt(reports / most);
    return reports ? `M${span} ${HEIGHT}v${-height}h0.85v${height}z` : "";
  });
  const rules = ticks.map((share) => `M${share * activity.length} 0V${HEIGHT}`);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${activity.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `From ${when(first_ms)} to ${when(latest_ms)}`,
    },
    svg("path.rules", { d: `M0 ${HEIGHT}H${activity.length}${rules.join("")}` }),
    svg("path", { d: columns.join("") }),
  );
}

/** Round hours or midnights of the reader's zone. */
function tickTimes(start, end) {
  const rough = (end - start) / MOST_TICKS;
  const hours =
    [1, 2, 3, 6, 12].find((step) => step * HOUR >= rough) ?? 24 * Math.ceil(rough / DAY);
  const first = new Date(start);
  const midnight = [first.getFullYear(), first.getMonth(), first.getDate() + (hours >= 24)];
  const times = [];
  for (let hour = 0, ms; (ms = new Date(...midnight, hour).getTime()) < end; hour += hours) {
    if (ms >= start) times.push(ms);
  }
  return times;
}
