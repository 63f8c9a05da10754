// One thread: its overview, or one of five views with the chosen article beside it.
import { Visit } from "../catch-up/marks.js";
import { getAccess } from "../core/api.js";
import { fill, h, holdingStill, withKey } from "../core/dom.js";
import { count } from "../core/format.js";
import { follow } from "../core/live.js";
import { go, remember, withOptions } from "../core/route.js";
import { newsButton } from "../parts/controls.js";
import { closeStaleDialogs } from "../parts/dialog.js";
import { threadTitle } from "../parts/summary.js";
import { followArticle } from "../thread/address.js";
import { arrivals } from "../thread/arrivals.js";
import { catchUpView } from "../thread/catch-up.js";
import { threadHeading } from "../thread/heading.js";
import { articlePanel } from "../thread/panel.js";
import { loadPart, partLinks } from "../thread/part.js";
import { readingView } from "../thread/reading.js";
import { isBig, viewTabs } from "../thread/tabs.js";
import { treeView } from "../thread/tree-table.js";
import { graphView } from "../graph/view.js";
import { overviewPage } from "./overview.js";

// A view is given the page's desk, and returns its element and a way to draw a story in it.
const VIEWS = {
  graph: graphView,
  tree: treeView,
  outline: readingView,
  full: readingView,
  new: catchUpView,
};

const PATHS = { outline: "outline", full: "full_story" };

export async function threadPage(context) {
  const { options } = context.route;
  const isPlain = !Object.values(options).some(Boolean);
  const overview = (isPlain || options.view === "overview") && (await overviewPage(context));
  return overview || articlesPage(context);
}

async function articlesPage(context) {
  const { route, signal } = context;
  const name = Object.hasOwn(VIEWS, route.options.view) ? route.options.view : "graph";
  const isPaged = name === "graph" || name === "tree";
  const load = (sought) => loadPart(context, { path: PATHS[name], sought });
  await followArticle(context);
  const visit = new Visit(route);
  let [latest, access] = await Promise.all([
    load(isPaged && route.options.article),
    getAccess(signal),
  ]);
  // Or closing the article would leave the address of the overview.
  if (isBig(latest.thread) || route.options.view) remember(route, { view: name });
  let shown, newest;
  const between = arrivals(context);

  const desk = { ...context, name, choose, visit, mayEdit: access.may_edit };
  const view = VIEWS[name](desk);
  const panel = articlePanel(desk);
  const heading = h("header.thread-heading");
  const [above, below] = [h("div"), h("div")];
  const news = newsButton(() => {
    draw();
    choose(newest, { reveal: true });
  });
  const element = h(
    "div.thread",
    heading,
    h(
      "section.view",
      viewTabs(route, name, latest.thread),
      news.element,
      panel.skipButton,
      above,
      view.element,
      below,
    ),
    panel.element,
  );

  function draw() {
    shown = latest;
    visit.noteShown(shown, name !== "new");
    document.title = `${threadTitle(shown.thread)} · Newsloom`;
    fill(heading, threadHeading(desk, shown.thread));
    if (name !== "new")
      partLinks(route, shown).forEach((links, at) => fill([above, below][at], links));
    view.draw(shown);
    mark();
    news.offer("");
  }

  function choose(key, { reveal = false } = {}) {
    const isElsewhere = isPaged && !shown.isWhole && !shown.byKey.has(key);
    if (reveal && isElsewhere && key !== route.options.article) {
      return go(withOptions(route, { article: key }));
    }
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
    const { arrived, removed } = await between(shown, fresh);
    latest = fresh;
    if (removed || latest.dropsFrom(shown)) closeStaleDialogs();
    if (!arrived) return holdingStill(view.element, draw);
    const offered = arrived.filter((key) => !latest.part || latest.byKey.has(key));
    newest = offered.at(-1);
    news.offer(newest ? `↓ ${count(offered.length, "new article")}` : "");
  }

  follow(context, { after: latest.sequence, history: latest.history, thread: route.id }, refresh);
  const arrive = () => route.options.article && choose(route.options.article, { reveal: true });
  return { title: threadTitle(latest.thread), element, shown: draw, arrive };
}
