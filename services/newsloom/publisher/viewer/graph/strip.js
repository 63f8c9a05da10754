import { h } from "../core/dom.js";
import { count, when } from "../core/format.js";

const BARS = 60;

/** A long thread's activity from start to end. A bar leads to the first article of its span. */
export function activityStrip(desk, { articles }) {
  const [first, last] = [articles[0], articles.at(-1)];
  const span = last.published_ms - first.published_ms + 1;
  const barOf = (article) =>
    Math.floor((BARS * (article.published_ms - first.published_ms)) / span);
  const spans = Map.groupBy(articles, barOf);
  const most = Math.max(...[...spans.values()].map((members) => members.length));
  const time = (article) => when(article.published_ms);
  const bars = Array.from({ length: BARS }, (_, index) => {
    const members = spans.get(index);
    if (!members) return h("span");
    const label = `${time(members[0])}: ${count(members.length, "article")}`;
    const onclick = () => desk.choose(members[0].key, { reveal: true });
    const bar = h("button", { title: label, "aria-label": label, tabindex: -1, onclick });
    bar.style.setProperty("--share", `${10 + (90 * members.length) / most}%`);
    return bar;
  });
  return h(
    "div.spans",
    h("span.meta", time(first)),
    h("div.bars", bars),
    h("span.meta", time(last)),
  );
}
