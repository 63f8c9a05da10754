// The 1998 paper's view: a tree with columns for differentia, genus and title.
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { byline, wordList } from "../parts/article.js";
import { headlineButton } from "./choice.js";

const DEEPEST = 8;

export function treeView(desk) {
  const rows = h("tbody");
  const columns = ["Differentia", "Genus", "Title"].map((name) => h("th", { scope: "col" }, name));
  const note = "Each article stands under its closest parent. An indent is a branch.";
  const element = h("div", h("p.note", note), h("table.tree", h("thead", h("tr", columns)), rows));
  const draw = (story) =>
    fill(
      rows,
      treeOrder(story).map((entry) => row(desk, entry)),
    );
  return { element, draw };
}

// A line of single follow-ups keeps its depth, or a long story would run off the page.
function treeOrder(story) {
  const main = new Set(story.features.main_stream);
  const roots = story.articles.filter((one) => !one.parents.length && !one.copy_of);
  const stack = roots.reverse().map((article) => ({ article, depth: 0, branches: false }));
  const ordered = [];
  while (stack.length) {
    const entry = stack.pop();
    const { article, depth } = entry;
    ordered.push({ ...entry, main: main.has(article.key) });
    const children = article.children.filter((child) => child.parents[0].key === article.key);
    const heir = children.find((child) => main.has(child.key)) ?? children.at(-1);
    if (heir) stack.push({ article: heir, depth, branches: false });
    for (const child of children.reverse()) {
      if (child !== heir) stack.push({ article: child, depth: depth + 1, branches: true });
    }
  }
  return ordered;
}

function row(desk, { article, depth, branches, main }) {
  const twig = h("span.twig", { "aria-hidden": "true" }, branches ? "↳" : "•");
  const differentia = h("td.differentia", twig, wordList(article.differentia, article.topicWords));
  differentia.style.setProperty("--depth", Math.min(depth, DEEPEST));
  const copies = article.copies.length;
  return h(
    main ? "tr.main" : "tr",
    { "data-key": article.key },
    differentia,
    h("td.genus", { dir: "auto" }, wordList(article.genus)),
    h(
      "td",
      headlineButton(desk, article),
      byline(article),
      copies && h("p.meta", count(copies, "copy", "copies")),
    ),
  );
}
