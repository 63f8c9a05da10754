// One thread: its heading, one of five views, and the chosen article beside it.
import { getAccess, getThread } from "../core/api.js";
import { fill, h, holdingStill, withKey } from "../core/dom.js";
import { count } from "../core/format.js";
import { follow } from "../core/live.js";
import { remember } from "../core/route.js";
import { newsButton, tabs } from "../parts/controls.js";
import { closeStaleDialogs } from "../parts/dialog.js";
import { threadTitle } from "../parts/summary.js";
import { followArticle } from "../thread/address.js";
import { arrivals } from "../thread/arrivals.js";
import { catchUpView } from "../thread/catch-up.js";
import { threadHeading } from "../thread/heading.js";
import { articlePanel } from "../thread/panel.js";
import { readingView } from "../thread/reading.js";
import { Story } from "../thread/story.js";
import { treeView } from "../thread/tree-table.js";
import { graphView } from "../graph/view.js";

const LABELS = {
  graph: "Graph",
  tree: "Tree table",
  outline: "Outline",
  full: "Full story",
  new: "Catch me up",
};
// A view is given the page's desk, and returns its element and a way to draw a story in it.
const VIEWS = {
  graph: graphView,
  tree: treeView,
  outline: readingView,
  full: readingView,
  new: catchUpView,
};

export async function threadPage(context) {
  const { route, signal } = context;
  const name = Object.hasOwn(VIEWS, route.options.view) ? route.options.view : "graph";
  await followArticle(context);
  let [latest, access] = await Promise.all([load(), getAccess(signal)]);
  let shown, newest;
  const arrivedBetween = arrivals(context);

  const desk = { ...context, name, choose, mayEdit: access.may_edit };
  const view = VIEWS[name](desk);
  const panel = articlePanel(desk);
  const heading = h("header.thread-heading");
  const news = newsButton(() => {
    draw();
    choose(newest, { reveal: true });
  });
  const element = h(
    "div.thread",
    heading,
    h(
      "section.view",
      h("div.controls", tabs(route, "view", name, LABELS)),
      news.element,
      panel.skipButton,
      view.element,
    ),
    panel.element,
  );

  async function load() {
    const { start, end } = route.options;
    const story = new Story(await getThread(route.channel, route.id, { start, end }, signal));
    // A merged id leads to the survivor, whose address is the one to share.
    route.id = story.thread.id;
    remember(route, {});
    return story;
  }

  function draw() {
    shown = latest;
    document.title = `${threadTitle(shown.thread)} · Newsloom`;
    fill(heading, threadHeading(desk, shown));
    view.draw(shown);
    mark();
    news.offer("");
  }

  function choose(key, { reveal = false } = {}) {
    const isChange = key !== route.options.article;
    remember(route, { article: key });
    if (reveal) view.reveal?.(key);
    const chosen = mark();
    if (reveal) (chosen?.querySelector(".stop") ?? panel.element).focus({ preventScroll: true });
    // Even one that was just tapped may now lie under a phone's sheet.
    if (reveal || isChange) chosen?.scrollIntoView({ block: reveal ? "center" : "nearest" });
    return chosen;
  }

  function mark() {
    const key = route.options.article ?? "";
    panel.show(shown, key);
    view.highlight?.(key);
    view.element.querySelector(".chosen")?.classList.remove("chosen");
    const chosen = withKey(view.element, key);
    chosen?.classList.add("chosen");
    return chosen;
  }

  async function refresh() {
    let fresh;
    try {
      fresh = await load();
    } catch (error) {
      if (error.status !== 404 && error.status !== 400) throw error;
      closeStaleDialogs();
      return context.reload();
    }
    const arrived = fresh.onlyAddsTo(shown) && (await arrivedBetween(shown, fresh));
    latest = fresh;
    if (latest.dropsFrom(shown)) closeStaleDialogs();
    if (!arrived) return holdingStill(view.element, draw);
    newest = arrived.at(-1);
    news.offer(newest ? `↓ ${count(arrived.length, "new article")}` : "");
  }

  follow(context, { after: latest.sequence, history: latest.history, thread: route.id }, refresh);
  const arrive = () => route.options.article && choose(route.options.article, { reveal: true });
  return { title: threadTitle(latest.thread), element, shown: draw, arrive };
}
