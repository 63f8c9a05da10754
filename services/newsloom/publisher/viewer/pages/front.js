// The front page: breaking threads, running ones, and single reports that have just come in.
import { fill, h, holdingStill } from "../core/dom.js";
import { count, when } from "../core/format.js";
import { follow } from "../core/live.js";
import { href, remember } from "../core/route.js";
import { newsButton, tabs, toggle, workButton } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { briefRow, threadRow } from "../parts/summary.js";
import { amend, changedThreads, loadFront, pageCount } from "./front-lists.js";

const ORDERS = { latest: "Latest", breaking: "Rising", largest: "Largest" };

export async function frontPage(context) {
  const { route, signal } = context;
  const order = Object.hasOwn(ORDERS, route.options.order) ? route.options.order : "latest";
  const load = () => loadFront(route, order, signal);
  let latest = await load();
  let shown;

  const clock = h("span.meta.clock");
  const [breaking, running, recent] = [h("section.breaking"), h("div"), h("ol")];
  const news = newsButton(() => {
    draw(latest);
    scrollTo(0, 0);
  });
  const more = workButton("More threads", async () => {
    remember(route, { pages: pageCount(route) + 1 });
    latest = await load();
    holdingStill(element, () => draw(latest));
  });
  const controls = h(
    "div.controls",
    tabs(route, "order", order, ORDERS),
    toggle(route, "routine", "Routine"),
    toggle(route, "muted", "Muted"),
  );
  const element = h(
    "div.front",
    h("h1.unseen", `Threads in ${route.channel}`),
    news.element,
    breaking,
    h("section.running", controls, running, more),
    h("aside.recent", h("div.controls", h("h2", "Single reports"), clock), recent),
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
    clock.textContent = front.clock_ms ? `as of ${when(front.clock_ms)}` : "";
    more.hidden = !front.more;
    news.offer("");
  }

  // A kill, a correction or an edit may touch any headline here, so it cannot wait for the reader.
  let amended = false;
  function noteAmendment(update) {
    amended ||= update?.kind !== "KIND_ARTICLE_ADDED";
    return true;
  }

  async function refresh() {
    const urgent = amended;
    amended = false;
    latest = await load().catch((error) => {
      amended ||= urgent;
      throw error;
    });
    const reading = scrollY > 0 || element.querySelector("li:hover, li:focus-within");
    if (!reading) return draw(latest);
    if (urgent) holdingStill(element, () => draw(amend(shown, latest)));
    const changes = changedThreads(shown, latest);
    news.offer(changes ? `↑ ${count(changes, "thread")} updated` : "");
  }

  draw(latest);
  follow(context, { after: latest.sequence, history: latest.history }, refresh, noteAmendment);
  return { title: "Threads", element };
}

function nothingRunning(route, front) {
  if (front.breaking.length) return h("p.note", "No other story is running.");
  if (front.recent.length) {
    return empty("No running stories yet", "A thread moves here once it has a second report.");
  }
  if (front.sequence) {
    return empty("Nothing to show", "Tick Routine or Muted to see the threads that are left out.");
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
