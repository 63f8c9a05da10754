// Browsing the concept lattice: a set of terms, its neighbours, its articles and its chains.
import { browse } from "../core/api.js";
import { fill, h, holdingStill } from "../core/dom.js";
import { count } from "../core/format.js";
import { href } from "../core/route.js";
import { watchAmendments } from "../lattice/amendments.js";
import { chainSection } from "../lattice/chains.js";
import { centreDiagram, hasseDiagram } from "../lattice/hasse.js";
import { seedForm } from "../lattice/seed-form.js";
import { articleRow } from "../parts/article.js";
import { workButton } from "../parts/controls.js";
import { empty, failure } from "../parts/states.js";

const PAGE = 20;
const LARGEST_PAGE = 1000;
const NOTE = "A concept is a set of terms and the articles that hold them all. Go down to narrow it.";

export async function latticePage(context) {
  const { channel, options } = context.route;
  // A term may hold a comma or a space, but never a bar.
  const terms = (options.terms ?? "").split("|").filter(Boolean);
  const address = (chosen) =>
    href({ channel, page: "lattice", options: { terms: chosen.join("|") } });
  let seeds = terms.map((query) => ({ query, word: query.replace(/#[0-9a-f]{16}$/, "") }));
  let body;
  try {
    const found = await withArticles(context, terms, context.place.rows ?? PAGE);
    seeds = found.seeds;
    body = conceptView(context, found, terms, address);
  } catch (error) {
    body = failure(error, context.reload);
  }
  const form = seedForm(context, seeds, address);
  return {
    title: seeds.length ? `Lattice: ${seeds.map(({ word }) => word).join(", ")}` : "Lattice",
    element: h("div", h("h1", "Lattice"), h("p.note", NOTE), form, body),
    shown: centreDiagram,
  };
}

/** The concept with its newest articles: so many `rows`, and those that came since the last look. */
async function withArticles({ route, place, signal }, terms, rows) {
  const load = (wanted, page) =>
    browse(route.channel, { terms, page, limit: Math.min(wanted, LARGEST_PAGE) }, signal);
  const found = await load(rows);
  const { articles, concept } = found;
  const wanted = rows + Math.max(0, concept.support - (place.support ?? Infinity));
  while (found.next_page && articles.length < wanted) {
    const next = await load(wanted - articles.length, found.next_page);
    articles.push(...next.articles);
    found.next_page = next.next_page;
  }
  Object.assign(place, { rows: wanted, support: concept.support });
  return found;
}

function conceptView(context, found, terms, address) {
  const current = watchAmendments(context, found.sequence);
  const chip = ({ query, support }, name) =>
    h("a.chip", { href: address(query) }, name, h("small", support.toLocaleString()));
  const neighbours = (label, concepts, name) =>
    concepts.length &&
    h(
      "p.chips.neighbours",
      h("span.label", label),
      concepts.map((concept) => chip(concept, name(concept.terms))),
    );
  const broader = neighbours(
    "Broader",
    found.broader,
    (words) => words.slice(0, 4).join(", ") || "Everything",
  );
  if (!found.concept.support) {
    return terms.length
      ? [empty("No article holds all of these words", "Remove one to widen the search."), broader]
      : empty("The lattice is empty", "It grows as articles arrive.");
  }
  const added = (words) => words.filter((word) => !found.concept.terms.includes(word));
  return h(
    "div.lattice",
    h(
      "section.diagram",
      hasseDiagram(found, address),
      broader,
      neighbours("Narrower", found.narrower, (words) => `+ ${added(words).slice(0, 3).join(", ")}`),
    ),
    chainSection(context, terms, current, chip),
    articleSection(context, found, terms),
  );
}

function articleSection(context, first, terms) {
  const [heading, list] = [h("h2"), h("ol")];
  const more = workButton("More articles", async () => {
    const found = await withArticles(context, terms, context.place.rows + PAGE);
    holdingStill(list, () => draw(found));
  });
  function draw({ concept, articles, next_page }) {
    heading.textContent = count(concept.support, "article");
    const rows = articles.map((article) => articleRow(context.route.channel, article));
    fill(list, rows);
    more.hidden = !next_page;
  }
  draw(first);
  return h("section.holders", heading, list, more);
}
