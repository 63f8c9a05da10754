// The search page: its filters, and the results that they give.
import { h } from "../core/dom.js";
import { remember } from "../core/route.js";
import { empty, failure } from "../parts/states.js";
import { filterFields, queryOf } from "../search/filters.js";
import { results } from "../search/results.js";
import { sourcesNamed, unclearSource } from "../search/sources.js";
import { watchButton } from "../watches/dialogs.js";

const EXAMPLES = {
  "flood wall": "Both words, with any ending",
  '"flood wall"': "The phrase",
  "(flood OR storm) NOT sport": "AND, OR and NOT, in capitals, with brackets",
  "name:Target": "The name, and not the ordinary word",
  'name:"Bank of England"': "A name of several words",
};

export async function searchPage(context) {
  const { route } = context;
  const title = route.options.q ? `Search: ${route.options.q}` : "Search";
  const body = await answer(context).catch((error) =>
    error.status === 400
      ? advice("This search cannot be read", error.message)
      : failure(error, context.reload),
  );
  const filters = filterFields(context);
  if (route.options.q) filters.append(watchButton(context, "Watch", { query: route.options.q }));
  return { title, element: h("div.narrow", h("h1", title), filters, body) };
}

async function answer(context) {
  const { route } = context;
  if (route.options.source) {
    const sources = await sourcesNamed(context, route.options.source);
    if (sources.length !== 1) return unclearSource(context, sources);
    remember(route, { source: sources[0] });
  }
  const query = queryOf(route.options);
  if (!query) return advice("Search the wire");
  return results(context, query, () => advice("Nothing matches", "Try fewer words or filters."));
}

function advice(heading, ...lines) {
  const rows = Object.entries(EXAMPLES).map(([typed, found]) => [
    h("dt", h("code", typed)),
    h("dd", found),
  ]);
  return h("div", empty(heading, ...lines), h("dl.shortcuts.examples", rows));
}
