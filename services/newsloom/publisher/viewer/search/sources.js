// Finding a source by any part of its name.
import { listSources } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { withOptions } from "../core/route.js";
import { empty } from "../parts/states.js";

const MOST_OFFERED = 30;

const containing = async ({ route, signal }, q) =>
  (await listSources(route.channel, { q, limit: MOST_OFFERED }, signal)).sources;

/** The source of that very name, in any case, or else those whose names hold it. */
export async function sourcesNamed(context, typed) {
  const sources = await containing(context, typed);
  return sources[0]?.toLowerCase() === typed.toLowerCase() ? sources.slice(0, 1) : sources;
}

/** A list for `input` that follows what is typed in it. */
export function suggestSources(context, input) {
  const list = h("datalist", { id: "sources" });
  async function offer() {
    const typed = input.value;
    const sources = await containing(context, typed).catch(() => []);
    if (typed !== input.value) return;
    fill(
      list,
      sources.map((value) => h("option", { value })),
    );
  }
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  for (const event of ["focus", "input"]) input.addEventListener(event, offer);
  return list;
}

export async function unclearSource(context, sources) {
  const { route } = context;
  const offered = sources.length ? sources : await containing(context, "");
  const link = (source) => h("a.chip", { href: withOptions(route, { source }) }, source);
  const heading = sources.length ? "Which source?" : `No source is called ${route.options.source}`;
  return empty(heading, h("span.chips", offered.map(link)));
}
