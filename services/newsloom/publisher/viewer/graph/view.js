// The graph view: what is folded, which stretch of a huge thread is drawn, and what is lit.
import { fill, h, holdingStill } from "../core/dom.js";
import { count } from "../core/format.js";
import { remember } from "../core/route.js";
import { checkbox } from "../parts/controls.js";
import { drawGraph } from "./drawing.js";
import { fold } from "./folding.js";
import { overview } from "./overview.js";

const FOLDS = { copies: "Copies", events: "Events", topics: "Topics" };
const OPENS_FOLDED_FROM = 100;
const OVERVIEW_FROM = 25;
const MOST_BOXES = 600;

export function graphView(desk) {
  const { route } = desk;
  const [controls, strip, before, sheet, after] = [
    "div.folds",
    "div.strip",
    "div.pager",
    "div.sheet",
    "div.pager",
  ].map((name) => h(name));
  const element = h("div.graph", controls, strip, before, sheet, after);
  const opened = (desk.place.unfolded ??= new Set());
  let story, folds, boxOf, arcs, drawnWidth;
  let page = 0;

  function draw(fresh) {
    story = fresh;
    const usual = story.thread.reports >= OPENS_FOLDED_FROM ? "copies,events" : "copies";
    folds ??= new Set((route.options.fold ?? usual).split(","));
    const boxes = Object.entries(FOLDS).map(([name, label]) =>
      checkbox(label, { checked: folds.has(name), onchange: () => switchFold(name) }),
    );
    fill(controls, h("span.meta", "Fold"), boxes, legend());
    fill(strip, story.articles.length >= OVERVIEW_FROM && overview(desk, story));
    paint();
  }

  function paint() {
    const folded = fold(story, folds, opened);
    const total = folded.boxes.length;
    page = Math.min(page, Math.ceil(total / MOST_BOXES) - 1);
    const [first, last] = [page * MOST_BOXES, (page + 1) * MOST_BOXES];
    const turn = (place, text) => {
      const onclick = () => desk.choose(folded.boxes[place].lead.key, { reveal: true });
      return h("button", { onclick }, text);
    };
    fill(before, first > 0 && turn(first - 1, `↑ ${count(first, "earlier box", "earlier boxes")}`));
    fill(after, last < total && turn(last, `↓ ${count(total - last, "later box", "later boxes")}`));
    boxOf = folded.boxOf;
    drawnWidth = sheet.clientWidth;
    arcs = drawGraph(desk, sheet, folded.boxes.slice(first, last), unfold);
  }

  function repaint() {
    holdingStill(sheet, paint);
    desk.choose(route.options.article);
  }

  function switchFold(name) {
    if (!folds.delete(name)) folds.add(name);
    opened.clear();
    remember(route, { fold: [...folds].join(",") || "none" });
    repaint();
  }

  function unfold(box) {
    opened.add(box.id);
    repaint();
  }

  function reveal(key) {
    if (!boxOf.has(key)) return;
    const [wasOpen, wasPage] = [opened.size, page];
    while (boxOf.get(key).lead.key !== key) {
      opened.add(boxOf.get(key).id);
      boxOf = fold(story, folds, opened).boxOf;
    }
    page = Math.floor(boxOf.get(key).place / MOST_BOXES);
    if (opened.size !== wasOpen || page !== wasPage) paint();
  }

  function highlight(key) {
    for (const { arc, path, label } of arcs) {
      const lit = arc.from.lead.key === key || arc.to.lead.key === key;
      path?.classList.toggle("lit", lit);
      label?.classList.toggle("lit", lit);
    }
  }

  const resizes = new ResizeObserver(() => {
    if (story && sheet.clientWidth !== drawnWidth) requestAnimationFrame(repaint);
  });
  resizes.observe(sheet);
  desk.signal.addEventListener("abort", () => resizes.disconnect());
  return { element, draw, reveal, highlight };
}

function legend() {
  return h(
    "p.legend.meta",
    h("span.stream", "main stream"),
    h("span", h("i", "shared words")),
    h("span", "new words"),
    h("span", h("b", "taken up later")),
  );
}
