// The words that a concept was asked for by, and the field that adds more.
import { suggestTerms } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { pause } from "../core/live.js";
import { go } from "../core/route.js";

const TYPING_MS = 150;

/** What is typed goes to the service whole, since only it knows which words make a name. */
export function seedForm({ route, signal }, seeds, address) {
  const terms = seeds.map(({ query }) => query);
  const list = h("datalist", { id: "suggested-terms" });
  let typing = new AbortController();
  async function oninput() {
    typing.abort();
    typing = new AbortController();
    const stop = AbortSignal.any([signal, typing.signal]);
    await pause(TYPING_MS);
    const { suggestions } = await suggestTerms(route.channel, { terms, typed: field.value }, stop)
      // Typing goes on without them.
      .catch(() => ({ suggestions: [] }));
    const options = suggestions.map((value) => h("option", { value }));
    if (!stop.aborted) fill(list, options);
  }
  const label = "Add a word or name";
  const field = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    list: list.id,
    autocomplete: "off",
    oninput,
  });
  function onsubmit(event) {
    event.preventDefault();
    go(address([...new Set([...terms, field.value.trim()])].filter(Boolean)));
  }
  const chip = ({ word, query }) => {
    const without = address(terms.filter((other) => other !== query));
    return h("a.chip", { href: without, "aria-label": `Remove ${word}` }, word, " ×");
  };
  return h(
    "form.filters",
    { onsubmit },
    seeds.length && h("span.chips", seeds.map(chip)),
    field,
    list,
    h("button", "Add"),
  );
}
