// The chain of articles that best leads from one article to another.
import { connect, lookUp, search } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { go, withOptions } from "../core/route.js";
import { watchAmendments } from "../lattice/amendments.js";
import { chainElement, coherenceNote } from "../lattice/chains.js";
import { articleRow } from "../parts/article.js";
import { workButton } from "../parts/controls.js";
import { empty, loading, noSuchPage } from "../parts/states.js";

const MOST_IN_THREAD = 200;

export async function connectPage(context) {
  const { route, signal } = context;
  const { first, last, q } = route.options;
  if (!first) return noSuchPage();
  const names = [first, last].filter(Boolean);
  const ends = await Promise.all(names.map((name) => lookUp(route.channel, name, signal)));
  const [earliest] = ends.toSorted((one, other) => one.sequence - other.sequence);
  const current = watchAmendments(context, earliest.sequence, earliest.history);
  const rows = ends.map(({ found }) => articleRow(route.channel, found[0].article));
  const body = last
    ? loading("Looking for a chain…", () => connection(context, current))
    : q && (await candidates(context, ends[0].found[0].article.key));
  const element = h(
    "div.narrow",
    h("h1", "Connect two articles"),
    h("ol.ends", rows),
    searchForm(route),
    body,
  );
  return { title: "Connect", element };
}

function searchForm(route) {
  const field = h("input", { type: "search", value: route.options.q });
  function onsubmit(event) {
    event.preventDefault();
    go(withOptions(route, { q: field.value, last: "" }));
  }
  const label = h("label.field", "Words of the other article", field);
  return h("form.filters", { onsubmit }, label, h("button", "Find"));
}

async function candidates({ route, place, signal }, first) {
  const [articles, total, list] = [new Map(), h("p.meta"), h("ol.candidates")];
  const row = (article) => {
    const address = withOptions(route, { last: article.key });
    const choice =
      article.key === first
        ? h("p.note", "This is the first article.")
        : h("a", { href: address }, "Connect to this");
    return articleRow(route.channel, article, choice);
  };
  let [found, pages] = [undefined, 0];
  async function loadPage() {
    const query = { q: route.options.q, per_thread: MOST_IN_THREAD, page: found?.next_page };
    found = await search(route.channel, query, signal);
    place.pages = Math.max(place.pages ?? 0, ++pages);
    for (const one of found.groups.flatMap((group) => group.articles)) articles.set(one.key, one);
    const known = Math.max(found.matches, articles.size);
    const all = `${found.partial ? "at least " : ""}${count(known, "match", "matches")}`;
    const rest = found.next_page ? "" : " Add a word to reach the rest.";
    const whole = articles.size === known && !found.next_page;
    total.textContent = whole ? all : `Showing ${articles.size} of ${all}.${rest}`;
    fill(list, [...articles.values()].map(row));
    more.hidden = !found.next_page;
  }
  const more = workButton("More matches", loadPage);
  try {
    do await loadPage();
    while (found.next_page && pages < place.pages);
  } catch (error) {
    if (error.status !== 400) throw error;
    return empty("That did not work", error.message);
  }
  const anyOther = [...articles.keys()].some((key) => key !== first);
  return anyOther ? [total, list, more] : empty("No other article matches", "Try fewer words.");
}

async function connection({ route, signal }, current) {
  const { first, last } = route.options;
  const ask = () => connect(route.channel, { first, last }, signal);
  const { chain } = await current(ask, (answer) => (answer.chain ? [answer.chain] : []));
  return chain
    ? h("div", chainElement(route.channel, chain, true), coherenceNote())
    : empty("Nothing connects them", "No run of related articles leads from one to the other.");
}
