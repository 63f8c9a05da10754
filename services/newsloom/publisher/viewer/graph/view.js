// The graph view: what is folded and what is lit.
import { fill, h, holdingStill } from "../core/dom.js";
import { remember } from "../core/route.js";
import { checkbox } from "../parts/controls.js";
import { drawGraph } from "./drawing.js";
import { fold } from "./folding.js";
import { activityStrip } from "./strip.js";

const FOLDS = { copies: "Copies", events: "Events", topics: "Topics" };
const OPENS_FOLDED_FROM = 100;
const STRIP_FROM = 25;

export function graphView(desk) {
  const { route } = desk;
  const [controls, strip, sheet] = ["div.folds", "div.strip", "div.sheet"].map((name) => h(name));
  const element = h("div.graph", controls, strip, sheet);
  const opened = (desk.place.unfolded ??= new Set());
  let story, folds, boxOf, arcs, drawnWidth;

  function draw(fresh) {
    story = fresh;
    const usual = story.reports >= OPENS_FOLDED_FROM ? "copies,events" : "copies";
    folds ??= new Set((route.options.fold ?? usual).split(","));
    const boxes = Object.entries(FOLDS).map(([name, label]) =>
      checkbox(label, { checked: folds.has(name), onchange: () => switchFold(name) }),
    );
    fill(controls, h("span.meta", "Fold"), boxes, legend());
    fill(strip, story.articles.length >= STRIP_FROM && activityStrip(desk, story));
    paint();
  }

  function paint() {
    const folded = fold(story, folds, opened);
    boxOf = folded.boxOf;
    drawnWidth = sheet.clientWidth;
    arcs = drawGraph(desk, sheet, folded.boxes, unfold);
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
    const wasOpen = opened.size;
    while (boxOf.get(key).lead.key !== key) {
      opened.add(boxOf.get(key).id);
      boxOf = fold(story, folds, opened).boxOf;
    }
    if (opened.size !== wasOpen) paint();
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
