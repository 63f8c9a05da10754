// What the reader has missed across a channel, with the threads that she follows first.
import { channelMark, followed, markChannel, startMark, threadMark } from "../catch-up/marks.js";
import { departures, followButton, hasNews, newsItems, resetNote } from "../catch-up/news.js";
import { catchUp, catchUpChannel } from "../core/api.js";
import { h, separated } from "../core/dom.js";
import { count } from "../core/format.js";
import { reloadOnAmendment } from "../core/live.js";
import { go, threadHref, withOptions } from "../core/route.js";
import { workButton } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { threadBadges, threadTitle } from "../parts/summary.js";

const TITLE = "Catch up";
const PER_THREAD = 3;

export async function catchUpPage(context) {
  const { route, place, signal, head } = context;
  const { channel, options } = route;
  const page = (...content) => ({
    title: TITLE,
    element: h("div.narrow.missed", h("h1", TITLE), content),
  });
  if (!head?.sequence) return page(empty(`Nothing has arrived in ${channel}`));
  startMark(channel, head);
  const mark = options.after ? { after: Number(options.after) } : channelMark(channel);
  const query = { ...mark, follow: followed(channel), per_thread: PER_THREAD };
  const list = h("ol");
  let next;
  let loaded = 0;

  // A page may hold only threads that she has read since, so it goes on until there is news.
  async function append() {
    const before = list.children.length;
    let answer;
    do {
      const page = await catchUpChannel(channel, { ...query, page: next }, signal);
      const after = page.reset ? 0 : mark.after;
      const unread = await Promise.all(
        page.threads.map((news) => stillUnread(context, news, after)),
      );
      list.append(...unread.filter(Boolean).map((news) => threadNews(channel, news)));
      answer ??= page;
      next = page.next_page;
    } while (next && list.children.length === before);
    more.hidden = !next;
    place.pages = Math.max(place.pages ?? 0, ++loaded);
    return answer;
  }

  const more = workButton("More threads", append);
  const first = await append();
  while (next && loaded < place.pages) await append();
  reloadOnAmendment(context, first.sequence, first.history);
  if (!list.children.length) {
    const advice = "What arrives or changes from now on shows here, the threads you follow first.";
    return page(empty("You are up to date", advice));
  }
  function onclick() {
    markChannel(channel, first);
    go(withOptions(route, { after: "" }));
  }
  const controls = h(
    "div.controls",
    h("span.meta", "What you have not read since you last caught up"),
    h("button", { onclick }, "Mark all as read"),
  );
  return page(controls, resetNote(first), list, more);
}

/** Leaves out what she has read in the thread itself since the channel's mark. */
async function stillUnread({ route, signal }, news, after) {
  const ids = [news.thread.id, ...news.followed];
  const id = ids.find((one) => threadMark(route.channel, one)?.after > after);
  if (!id) return { ...news, after };
  const query = { ...threadMark(route.channel, id), limit: PER_THREAD };
  const rest = await catchUp(route.channel, id, query, signal).catch((error) => {
    if (error.status !== 404) throw error;
  });
  return rest && hasNews(rest) && { ...rest, followed: news.followed, after: query.after };
}

function threadNews(channel, news) {
  const { thread, after } = news;
  const address = threadHref(channel, news.followed[0] ?? thread.id, { view: "new", after });
  const opener = (article, text) =>
    h("a.headline.stop", { href: threadHref(channel, thread.id, { article }), dir: "auto" }, text);
  const title = thread.articles
    ? h("a.headline.stop", { href: address, dir: "auto" }, threadTitle(thread))
    : h("span.headline", "A thread that is now empty");
  const facts = [
    news.followed.length && "Followed",
    news.arrived && count(news.arrived, "new article"),
  ];
  return h(
    "li.result",
    { "data-key": thread.id },
    h("header", h("h2", title), followButton(channel, thread.id, news.followed)),
    h("p.meta", separated(facts, " · "), threadBadges(thread)),
    departures(channel, news),
    h("ol.steps", newsItems(news.sentences, opener)),
    news.partial && h("a.rest", { href: address }, "All that is new in this thread"),
  );
}
