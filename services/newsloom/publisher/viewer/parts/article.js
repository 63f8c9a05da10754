// The pieces that an article is shown with, wherever it appears.
import { h, outsideLink, separated } from "../core/dom.js";
import { when } from "../core/format.js";
import { threadHref } from "../core/route.js";

export function headline(article) {
  return article.title || article.lead || "Untitled";
}

export function badges(flags) {
  return Object.keys(flags).map((label) => flags[label] && h("span.badge", label));
}

export function articleBadges(article) {
  return badges({
    [article.prefix]: article.prefix,
    Superseded: article.superseded_by,
    Copy: article.copy_of,
    "Withdrawal notice": article.advisory,
  });
}

export function byline(article) {
  const { published_ms, source, url } = article;
  const outlet = (source || url) && outsideLink(url, source || "Original");
  const time = h("time", when(published_ms));
  return h("p.meta", separated([time, outlet], " · "), articleBadges(article));
}

/** Words with commas between, those in `bold` set bold. */
export function wordList(words, bold = []) {
  return separated(
    words.map((word) => h(bold.includes(word) ? "b" : "span", word)),
    ", ",
  );
}

export function labelled(label, words, bold) {
  return words.length > 0 && h("p.words", h("span.label", label), " ", h("bdi", wordList(words, bold)));
}

/** An article outside its thread, leading to its place there. */
export function articleRow(channel, article, ...more) {
  const address = threadHref(channel, article.thread, { article: article.key });
  return h(
    "li.article-row",
    { "data-key": article.key },
    h("a.headline.stop", { href: address, dir: "auto" }, headline(article)),
    byline(article),
    more,
  );
}
