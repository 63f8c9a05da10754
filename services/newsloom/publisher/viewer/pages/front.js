// The front page: what is breaking, the top stories, and single reports that have just come in.
import { markOf, startMark } from "../catch-up/marks.js";
import { fill, h, holdingStill } from "../core/dom.js";
import { count } from "../core/format.js";
import { follow } from "../core/live.js";
import { href, remember } from "../core/route.js";
import { amendments } from "../front/amendments.js";
import * as filters from "../front/filters.js";
import * as lists from "../front/lists.js";
import { newsButton, tabs, workButton } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { briefRow, threadRow } from "../parts/summary.js";

const ORDERS = { top: "Top stories", latest: "Latest", breaking: "Rising", largest: "Largest" };

export async function frontPage(context) {
  const { route, head } = context;
  const order = Object.hasOwn(ORDERS, route.options.order) ? route.options.order : "top";
  const load = () =>
    lists.loadFront(context, order, filters.queryOf(route.options, head?.clock_ms));
  let latest = await load();
  let shown;
  const amended = amendments();

  const [days, period] = [h("div"), h("span.meta.period")];
  const [breaking, running, recent] = [h("section.breaking"), h("div"), h("ol")];
  const news = newsButton(() => {
    draw(latest);
    scrollTo(0, 0);
  });
  const more = workButton("More threads", async () => {
    remember(route, { pages: lists.pageCount(route) + 1 });
    latest = await load();
    holdingStill(element, () => draw(latest));
  });
  const fields = filters.filterFields(context, order);
  const element = h(
    "div.front",
    h("h1.unseen", `Threads in ${route.channel}`),
    news.element,
    breaking,
    h(
      "section.running",
      h("div.controls", tabs(route, "order", order, ORDERS)),
      h("div.narrowing", days, period, fields.button),
      fields.form,
      running,
      more,
    ),
    h("aside.recent", h("div.controls", h("h2", "Single reports")), recent),
  );

  function draw(front) {
    shown = front;
    const rows = (threads) =>
      h(
        "ol",
        threads.map((thread) => threadRow(front, thread)),
      );
    fill(breaking, front.breaking.length && [h("h2", "Breaking"), rows(front.breaking)]);
    fill(running, front.running.length ? rows(front.running) : nothingRunning(route, front));
    fill(
      recent,
      front.recent.map((thread) => briefRow(front, thread)),
    );
    period.textContent = filters.periodLabel(route, order, front.clock_ms);
    more.hidden = !front.more;
    if (front !== latest) return;
    fill(days, front.sequence && filters.dayPicker(route, front.clock_ms));
    if (front.sequence) startMark(route.channel, front);
    news.offer("");
  }

  // News always waits: on a touch screen nothing tells us that a finger is about to come down.
  async function refresh() {
    let stale;
    [latest, stale] = await amended.during(load);
    if (lists.isBlank(shown)) return draw(latest);
    if (stale) holdingStill(element, () => draw(lists.amend(shown, latest, stale)));
    const changes = lists.changedThreads(shown, latest);
    const updated = changes ? `↑ ${count(changes, "thread")} updated` : "";
    news.offer(lists.startsBreaking(shown, latest) ? "↑ Breaking news" : updated);
  }

  draw(latest);
  follow(context, markOf(latest), refresh, amended.note);
  return { title: "Threads", element };
}

function nothingRunning(route, front) {
  if (front.breaking.length) return h("p.note", "No other story is running.");
  if (front.recent.length) {
    return empty("No running stories", "A thread is listed here once it has a second report.");
  }
  if (front.sequence && filters.isNarrowed(route)) {
    const clear = h("a", { href: filters.widest(route) }, "Clear the day and the filters");
    return empty("No story matches", clear);
  }
  if (front.sequence) {
    return empty(
      "Nothing to show",
      "Under Latest, the filters can show routine and muted threads.",
    );
  }
  return empty(
    `Nothing has arrived in ${route.channel}`,
    ["Name a feed, a file or a folder: ", h("code", "newsloom run https://example.org/feed.xml")],
    [
      "This page fills by itself. If it stays empty, see ",
      h("a", { href: href({ channel: route.channel, page: "feeds" }) }, "feed health"),
      ".",
    ],
  );
}
