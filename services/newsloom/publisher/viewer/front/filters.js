// The front page's day and filters, as fields and as the API takes them.
import { h } from "../core/dom.js";
import { DAY, isBareDate, when } from "../core/format.js";
import { go, withOptions } from "../core/route.js";
import { toggle } from "../parts/controls.js";
import { suggestSources } from "../search/sources.js";

const FACETS = { source: "Source", language: "Language", category: "Category" };
const FILTERS = [...Object.keys(FACETS), "routine", "muted"];

/** Days are the reader's own, as times are shown. A wire of bare dates has days in no zone. */
function calendar(clock) {
  const isBare = isBareDate(clock);
  const offset = (ms) => (isBare ? 0 : new Date(ms).getTimezoneOffset() * 60_000);
  return {
    today: isoDay(clock - offset(clock)),
    start: (day) => new Date(`${day}T00:00${isBare ? "Z" : ""}`).toJSON(),
  };
}

const isoDay = (ms) => new Date(ms).toJSON()?.slice(0, 10);
const daysFrom = (day, days) => isoDay(Date.parse(day) + days * DAY);

export function queryOf({ day, source, language, category, routine, muted }, clock) {
  const { start } = calendar(clock);
  return {
    // What is no date goes as it is, for the server to refuse.
    since: day && (start(day) ?? day),
    until: day && start(daysFrom(day, 1)),
    source,
    language,
    category,
    include_routine: routine && "true",
    include_muted: muted && "true",
  };
}

export function isNarrowed({ options }) {
  return ["day", ...Object.keys(FACETS)].some((name) => options[name]);
}

export function widest(route) {
  return withOptions(route, { day: "", source: "", language: "", category: "", pages: "" });
}

export function dayPicker(route, clock) {
  const { day } = route.options;
  const { today } = calendar(clock);
  const address = (day) => withOptions(route, { day, pages: "" });
  const step = (days, label, sign) =>
    h("a.step", { href: address(daysFrom(day || today, days)), "aria-label": label }, sign);
  const choose = () => field.value !== (day ?? "") && go(address(field.value));
  // A date is whole after each key that is typed into it, so typing waits for Enter or for leaving.
  let isTyping = false;
  const field = h("input", {
    type: "date",
    value: day,
    max: today,
    "aria-label": "Day",
    onkeydown: ({ key }) => (key === "Enter" ? choose() : (isTyping = true)),
    onpointerdown: () => (isTyping = false),
    onchange: () => isTyping || choose(),
    onblur: () => isTyping && choose(),
  });
  return h(
    "div.day-picker",
    step(-1, "The day before", "‹"),
    field,
    day < today && step(1, "The day after", "›"),
    day && h("a.chip", { href: address("") }, "Now"),
  );
}

export function periodLabel(route, order, clock) {
  if (!clock || route.options.day) return "";
  return `${order === "top" ? "24 hours to" : "As of"} ${when(clock)}`;
}

/** A button, and the fields that it opens. They begin open if any is in use. */
export function filterFields(context, order) {
  const { route } = context;
  const field = ([name, label]) =>
    h("label.field", label, h("input", { name, value: route.options[name] }));
  function onsubmit(event) {
    event.preventDefault();
    const typed = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    go(withOptions(route, { ...Object.fromEntries(typed), pages: "" }));
  }
  const form = h(
    "form.filters",
    { onsubmit, hidden: !FILTERS.some((name) => route.options[name]) },
    Object.entries(FACETS).map(field),
    h("button", "Apply"),
    order !== "top" && toggle(route, "routine", "Routine"),
    toggle(route, "muted", "Muted"),
  );
  form.append(suggestSources(context, form.elements.source));
  const onclick = () => (button.ariaExpanded = !(form.hidden = !form.hidden));
  const button = h("button", { onclick, "aria-expanded": String(!form.hidden) }, "Filters");
  return { button, form };
}
