// A thread in a list.
import { h, separated } from "../core/dom.js";
import { count, duration, titleSetting, when } from "../core/format.js";
import { threadHref } from "../core/route.js";
import { badges } from "./article.js";
import { sparkline } from "./sparkline.js";

export function threadTitle(thread) {
  return thread.title || "Untitled";
}

export function threadBadges({ routine, muted, advisory }) {
  return badges({ Routine: routine, Muted: muted, "Withdrawal notice": advisory });
}

export function threadCounts({ reports, sources, languages = [] }) {
  const inSeveral = languages.length > 1 && count(languages.length, "language");
  return [count(reports, "report"), sources && count(sources, "source"), inSeveral];
}

function threadLink(channel, thread) {
  const title = threadTitle(thread);
  return h(
    "a.headline.stop",
    { href: threadHref(channel, thread.id), title, ...titleSetting(title) },
    title,
  );
}

export function threadRow({ channel, clock_ms }, thread) {
  const { latest_title, first_ms, latest_ms, period } = thread;
  const hasSequel = latest_title && latest_title !== thread.title;
  const span = latest_ms > first_ms && duration(latest_ms - first_ms);
  const time = h("time", when(period?.latest_ms ?? latest_ms, clock_ms));
  const inAll = period?.reports < thread.reports && `${thread.reports.toLocaleString()} in all`;
  const { reports, sources } = period ?? thread;
  const counts = [count(reports, "report"), inAll, sources > 1 && count(sources, "source")];
  const facts = [time, thread.names.length && h("bdi", thread.names.slice(0, 4).join(", "))];
  if (thread.languages.length > 1) facts.push(count(thread.languages.length, "language"));
  return h(
    "li.thread-row",
    { "data-key": thread.id },
    h(
      "div.story",
      threadLink(channel, thread),
      hasSequel && h("p.sequel", h("b", "Latest "), h("bdi", latest_title)),
      h("p.meta", separated(facts, " · "), threadBadges(thread)),
    ),
    h("div.activity", sparkline(thread), h("span.meta", span)),
    h(
      "div.counts.meta",
      counts.map((text) => text && h("span", text)),
    ),
  );
}

export function briefRow({ channel, clock_ms }, thread) {
  return h(
    "li.brief-row",
    { "data-key": thread.id },
    h("p.meta", when(thread.latest_ms, clock_ms), threadBadges(thread)),
    threadLink(channel, thread),
  );
}
