// The chosen article in full: where it came from, what came next, and what an editor can do.
import { getArticle, lookUp } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { titleSetting } from "../core/format.js";
import { href, threadHref } from "../core/route.js";
import { articleActions } from "../editing/actions.js";
import { byline, headline, labelled } from "../parts/article.js";
import { empty, failure, loading } from "../parts/states.js";
import { threadHolding } from "./address.js";

const MOST_LISTED = 12;

export function articlePanel(desk) {
  const text = h("div.body");
  const element = h("aside.panel", { "aria-label": "Article", tabindex: -1 });
  const skipButton = h(
    "button.skip",
    { "data-shortcut": "a", onclick: enter },
    "Go to the article",
  );
  // It outlasts this page, so that Back finds the article scrolled as it was.
  const reading = (desk.place.reading ??= {});
  let loaded, showing;

  // A part of a thread may lack the article, or those that it came from and led to.
  async function show(story, key) {
    const asked = (showing = {});
    const isLookedUp = key && !story.isWhole;
    if (!isLookedUp || (key !== reading.key && story.byKey.has(key)))
      draw(story, key, story.byKey.get(key));
    if (!isLookedUp) return;
    const article = await withNeighbours(desk, story, key).catch(() => story.byKey.get(key));
    if (asked === showing) draw(story, key, article);
  }

  function draw(story, key, chosen) {
    const article = key ? chosen : story.isWhole && story.articles.at(-1);
    if (article?.key !== reading.key) Object.assign(reading, { key: article?.key, at: [0, 0] });
    const closing = { "aria-label": "Close", "data-shortcut": "Escape", onclick: close };
    const focused = controls().indexOf(document.activeElement);
    element.classList.toggle("open", Boolean(key));
    fill(
      element,
      key ? h("button.quiet.close", closing, "×") : article && h("h3", "Latest article"),
      article
        ? details(desk, story, article, text)
        : key
          ? whereabouts(desk, key)
          : h("p.note", "Choose an article to read it here."),
    );
    controls()[focused]?.focus({ preventScroll: true });
    if (article) showText(article);
  }

  // A corrected article keeps its text until the new one comes, so that nothing jumps.
  async function showText({ key, revision, language }) {
    const earlier = loaded;
    if (earlier?.key === key) scrollBack();
    else fill(text, h("p.note.waiting", "Loading the text…"));
    if (earlier?.key === key && earlier.revision === revision) return;
    const asked = (loaded = { key, revision });
    const content = await paragraphs(desk, key).catch((error) => {
      asked.revision = undefined;
      return failure(error, () => showText({ key, revision, language }));
    });
    if (asked !== loaded) return;
    fill(text, content).lang = language;
    scrollBack();
  }

  function noteScroll() {
    if (!text.querySelector(".waiting")) reading.at = [element.scrollTop, text.scrollTop];
  }

  const scrollBack = () => ([element.scrollTop, text.scrollTop] = reading.at);
  const controls = () => [...element.querySelectorAll("a, button")];
  const chosenStop = () => document.querySelector(".chosen .stop");

  function enter() {
    if (!element.checkVisibility()) desk.choose(reading.key, { reveal: true });
    element.focus({ preventScroll: true });
  }

  function close() {
    chosenStop()?.focus({ preventScroll: true });
    desk.choose("");
  }

  // In the order of Tab, the panel comes straight after the headline that opened it.
  function redirectTab(event) {
    const stop = event.key === "Tab" && chosenStop();
    if (!stop) return;
    const { target, shiftKey } = event;
    const isFirst = target === element || target === controls()[0];
    if (shiftKey ? isFirst : target === stop) {
      event.preventDefault();
      (shiftKey ? stop : element).focus({ preventScroll: true });
    } else if (!shiftKey && target === controls().at(-1)) {
      stop.focus({ preventScroll: true }); // The browser then goes on from there.
    }
  }

  element.addEventListener("scroll", noteScroll, { capture: true });
  addEventListener("keydown", redirectTab, { signal: desk.signal });
  return { element, skipButton, show };
}

/** The article as a whole story would give it, or nothing if it is not in this thread. */
async function withNeighbours({ route, signal }, story, key) {
  const [{ article, came_from, came_next }] = (await lookUp(route.channel, key, signal)).found;
  if (article.thread !== story.thread.id) return;
  const { topicWords = [], copies = [] } = story.byKey.get(key) ?? {};
  const neighbours = new Map(came_from.map((parent) => [parent.key, parent]));
  return { ...article, topicWords, copies, children: article.copy_of ? [] : came_next, neighbours };
}

/** For an article that the address names and the thread no longer holds. */
function whereabouts(desk, key) {
  return loading("Looking for the article…", async () => {
    const thread = await threadHolding(desk, key);
    if (!thread) return empty("This article is no longer published");
    if (thread === String(desk.route.id)) {
      return empty(
        "This article has just come in",
        h("button", { onclick: desk.reload }, "Show it"),
      );
    }
    const address = threadHref(desk.route.channel, thread, { article: key });
    return empty("This article has moved", h("a", { href: address }, "Open it in its new thread"));
  });
}

function details(desk, story, article, text) {
  const { channel } = desk.route;
  const named = (...keys) =>
    keys.map((key) => story.byKey.get(key) ?? article.neighbours?.get(key)).filter(Boolean);
  const path = (ends) => threadHref(channel, story.thread.id, { view: "full", ...ends });
  const connecting = href({ channel, page: "connect", options: { first: article.key } });
  const genus = (parent) => article.parents.find(({ key }) => key === parent.key).genus;
  return [
    h("h2.headline", titleSetting(headline(article)), headline(article)),
    byline(article),
    labelled("New", article.differentia, article.topicWords),
    text,
    related(desk, "Superseded by", named(article.superseded_by)),
    related(desk, "Copy of", named(article.copy_of)),
    related(desk, "Came from", named(...article.parents.map(({ key }) => key)), genus),
    related(desk, "Came next", article.children),
    related(desk, "Also carried as", article.copies),
    h(
      "p.paths",
      article.parents.length && h("a", { href: path({ end: article.key }) }, "Read up to here"),
      article.children.length &&
        h("a", { href: path({ start: article.key }) }, "Read on from here"),
      h("a", { href: connecting }, "Connect to…"),
    ),
    h("div.actions", articleActions(desk, story, article)),
  ];
}

async function paragraphs({ route, signal }, key) {
  const text = (await getArticle(route.channel, key, signal)).body;
  // Wires wrap their lines by hand, and mark a new paragraph by an indent or a blank line.
  const wrapped = text.split("\n").every((line) => line.length <= 80);
  const parts = text.split(wrapped ? /\n\s+/ : /\n+/).filter((part) => part.trim());
  return parts.map((part) => h("p", { dir: "auto" }, part));
}

function related(desk, heading, articles, genus = () => []) {
  const row = (article) =>
    h(
      "li",
      h(
        "button.link",
        { dir: "auto", onclick: () => desk.choose(article.key, { reveal: true }) },
        headline(article),
      ),
      byline(article),
      labelled("Shares", genus(article)),
    );
  const rest = articles.length - MOST_LISTED;
  return (
    articles.length && [
      h("h3", heading),
      h("ol.related", articles.slice(0, MOST_LISTED).map(row)),
      rest > 0 && h("p.meta", `and ${rest} more`),
    ]
  );
}
