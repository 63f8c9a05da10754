// The best chains among a concept's articles.
import { findChains } from "../core/api.js";
import { h, refocus } from "../core/dom.js";
import { count, duration } from "../core/format.js";
import { articleRow, labelled } from "../parts/article.js";
import { empty, loading } from "../parts/states.js";

// Chains over a whole archive take many seconds.
const NEWEST_ARTICLES = 20_000;

/** `current` is from `watchAmendments`, and `chip` makes the link to a concept. */
export function chainSection(context, terms, current, chip) {
  const { route, place, signal } = context;
  const query = { terms, top: 8, latest: NEWEST_ARTICLES };
  const ask = () => findChains(route.channel, query, signal);
  async function load() {
    const found = await current(ask, ({ chains }) => chains).finally(() => {
      section.style.minHeight = "";
    });
    if (place.focus) setTimeout(() => signal.aborted || refocus(section, place.focus));
    return found.chains.length ? chainList(context, found.chains) : noChain(found, chip);
  }
  const section = h("section.chains", h("h2", "Chains"), loading("Looking for chains…", load));
  // Room is held for them, so that Back can scroll to where the reader was.
  section.style.minHeight = `${place.chainsHeight ?? 0}px`;
  signal.addEventListener("abort", () => (place.chainsHeight = section.offsetHeight));
  return section;
}

function chainList({ route, place }, chains) {
  // A chain that has grown or lost an article is still the one that the reader opened.
  const keys = (chain) => chain.steps.map(({ article }) => article.key);
  const opened = (place.opened ??= new Set(keys(chains[0])));
  const elements = chains.map((chain) => {
    const wasOpen = keys(chain).some((key) => opened.has(key));
    const element = chainElement(route.channel, chain, wasOpen);
    element.addEventListener("toggle", () =>
      keys(chain).forEach((key) => (element.open ? opened.add(key) : opened.delete(key))),
    );
    return element;
  });
  return h("div", elements, coherenceNote());
}

function noChain({ broader }, chip) {
  const offers = broader.map((concept) => chip(concept, concept.terms.join(" + ")));
  return empty(
    "No chain here",
    "A chain needs five related articles over some days.",
    offers.length ? h("span.chips", "Try a broader concept:", offers) : "Try a broader concept.",
  );
}

export function coherenceNote() {
  return h(
    "p.note",
    "Coherence is how strongly the same few words carry a chain's weakest step. Unrelated " +
      "articles score near 0, and higher is better. Compare figures only within one channel.",
  );
}

export function chainElement(channel, { steps, terms, coherence }, open) {
  const span = steps.at(-1).article.published_ms - steps[0].article.published_ms;
  const figure = coherence.toLocaleString(undefined, { maximumSignificantDigits: 2 });
  const facts = `${count(steps.length, "article")} over ${duration(span)} · coherence ${figure}`;
  const rows = steps.map(({ article, shares, adds }) =>
    articleRow(channel, article, labelled("Shares", shares), labelled("Adds", adds)),
  );
  return h(
    "details.chain",
    { open },
    h("summary", h("b", terms.slice(0, 5).join(", ")), " ", h("span.meta", facts)),
    h("ol.steps", rows),
  );
}
