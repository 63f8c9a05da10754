// What is new in a thread since the reader last read it, or since a time.
import { departures, hasNews, newsItems, resetNote } from "../catch-up/news.js";
import { catchUp } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { DAY, HOUR, when } from "../core/format.js";
import { go, withOptions } from "../core/route.js";
import { workButton } from "../parts/controls.js";
import { empty, loading } from "../parts/states.js";

const SPANS = { "Last hour": HOUR, "Last day": DAY, "Last week": 7 * DAY };
const PAGE = 100;

export function catchUpView(desk) {
  const { route, visit } = desk;
  const element = h("div");
  const since = Date.parse(route.options.since) || undefined;
  const address = (ms, after) =>
    withOptions(route, { since: ms && new Date(ms).toISOString(), after });

  function draw(story) {
    const onsubmit = (event) => {
      event.preventDefault();
      go(address(Date.parse(field.value)));
    };
    const field = h("input", { type: "datetime-local", value: since && localInput(since) });
    const mark = visit.lastRead(story.thread);
    const { after } = route.options;
    const start = since ? { since } : after || !mark ? { after: Number(after ?? 0) } : mark;
    const chip = (label, href, isCurrent) =>
      h("a.chip", { href, "aria-current": isCurrent && "true" }, label);
    const chips = [
      mark && chip("Since you last read it", address(), start === mark),
      // Spans count back from the wire's clock, so that they work on an archive too.
      Object.entries(SPANS).map(([label, span]) => chip(label, address(story.clock_ms - span))),
      chip("The start", address(undefined, 0), start.after === 0),
    ];
    const markRead = (news) => {
      visit.markRead(news);
      go(address());
    };
    fill(
      element,
      h(
        "form.filters",
        { onsubmit },
        h("label.field", "Since", field),
        h("button", "Show"),
        h("span.chips", chips),
      ),
      loading("Reading the thread…", () => missed(desk, start, markRead)),
    );
  }

  return { element, draw };
}

function localInput(ms) {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

async function missed({ route, signal, choose, visit }, start, markRead) {
  const load = (page) =>
    catchUp(route.channel, visit.readAs, { ...start, limit: PAGE, page }, signal);
  const first = await load();
  if (!hasNews(first)) {
    const moment = start.since ? when(start.since) : "you last read it";
    const heading = start.after === 0 ? "Nothing to quote" : `Nothing new since ${moment}`;
    return empty(heading, "Try an earlier time.");
  }
  const opener = (key, text) =>
    h("button.link.headline.stop", { dir: "auto", onclick: () => choose(key) }, text);
  const list = h("ol.steps");
  let next;
  function append({ sentences, next_page }) {
    list.append(...newsItems(sentences, opener));
    more.hidden = !(next = next_page);
  }
  const more = workButton("Earlier news", async () => append(await load(next)));
  append(first);
  const done = h("button", { onclick: () => markRead(first) }, "Mark as read");
  return h("div.missed", done, resetNote(first), departures(route.channel, first), list, more);
}
