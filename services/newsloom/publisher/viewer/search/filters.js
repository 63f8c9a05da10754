// The search's filters, as fields and as the API takes them.
import { h } from "../core/dom.js";
import { checkbox } from "../parts/controls.js";
import { suggestSources } from "./sources.js";

// The masthead's form, so that its words and these fields are always sent together.
const form = "search";

export function filterFields(context) {
  const { options } = context.route;
  const input = (name, type) => h("input", { form, name, type, value: options[name] });
  const source = input("source");
  return h(
    "div.filters",
    h("label.field", "From", input("since", "date")),
    h("label.field", "To", input("until", "date")),
    h("label.field", "Source", source),
    suggestSources(context, source),
    h("label.field", "Category", input("category")),
    checkbox("Withdrawal notices", { form, name: "advisory", checked: Boolean(options.advisory) }),
    h("button", { form }, "Filter"),
  );
}

/** Undefined if the address asks for nothing. Days are the reader's own, as times are shown. */
export function queryOf({ q, source, category, advisory, since, until }) {
  if (!(q || source || category || advisory || since || until)) return undefined;
  return {
    query: q,
    source,
    category,
    advisory: advisory && "true",
    since: since && midnight(since, 0),
    until: until && midnight(until, 1),
    zone: (since || until) && Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

// What is no date goes as it is, for the server to refuse.
function midnight(day, daysLater) {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toJSON() ?? day;
}
