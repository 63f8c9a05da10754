import { followButton } from "../catch-up/news.js";
import { exportThread } from "../core/api.js";
import { h, separated } from "../core/dom.js";
import { count, titleSetting, when } from "../core/format.js";
import { languageName } from "../core/language.js";
import { href } from "../core/route.js";
import { threadActions } from "../editing/actions.js";
import { exportButtons } from "../parts/controls.js";
import { threadBadges, threadCounts, threadTitle } from "../parts/summary.js";
import { watchButton } from "../watches/dialogs.js";

export function threadHeading(desk, thread) {
  const { channel } = desk.route;
  const span = [...new Set([when(thread.first_ms), when(thread.latest_ms)])].join(" – ");
  const copies = thread.articles - thread.reports;
  const facts = [
    ...threadCounts(thread),
    count(thread.events, "event"),
    copies && count(copies, "copy", "copies"),
    span,
  ];
  const nameLink = (name) =>
    h("a.chip", { href: href({ channel, page: "search", options: { q: `"${name}"` } }) }, h("bdi", name));
  const title = threadTitle(thread);
  return [
    h("h1", titleSetting(title), title),
    h("p.meta", separated(facts, " · "), threadBadges(thread)),
    thread.languages.length > 1 &&
      h("p.meta.languages", thread.languages.map(languageName).join(", ")),
    h("p.chips", thread.names.map(nameLink)),
    h(
      "div.actions",
      followButton(channel, thread.id),
      watchButton(desk, "Watch", { thread: thread.id }),
      threadActions(desk, thread),
      exportButtons(`thread-${thread.id}`, (format) => exportThread(channel, thread.id, format)),
    ),
  ];
}
