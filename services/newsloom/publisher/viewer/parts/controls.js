// Small controls that several pages use.
import { h } from "../core/dom.js";
import { go, withOptions } from "../core/route.js";
import { notify } from "./notices.js";

export function checkbox(label, attributes) {
  return h("label.check", h("input", { type: "checkbox", ...attributes }), label);
}

/** A checkbox that is an option of the address. */
export function toggle(route, option, label) {
  const onchange = ({ target }) => go(withOptions(route, { [option]: target.checked && "1" }));
  return checkbox(label, { checked: Boolean(route.options[option]), onchange });
}

/** Links that set one option of the address. `choices` maps each value to its label. */
export function tabs(route, option, current, choices) {
  const links = Object.entries(choices).map(([value, label], index) => {
    const address = () => withOptions(route, { [option]: value });
    const attributes = {
      href: address(),
      "aria-current": value === current && "true",
      "data-shortcut": index + 1,
      // The reader may have chosen an article since the link was made.
      onclick: ({ target }) => (target.href = address()),
    };
    return h("a", attributes, label);
  });
  return h("nav.tabs", { "aria-label": option }, links);
}

/** A button for slow work, which reports its own failure. */
export function workButton(label, work) {
  async function onclick() {
    button.disabled = true;
    await work().catch((error) => notify(error.message, { failed: true }));
    button.disabled = false;
  }
  const button = h("button", { type: "button", onclick }, label);
  return button;
}

/** Offers news without moving anything. */
export function newsButton(show) {
  const button = h("button.news", { hidden: true, "data-shortcut": "n", onclick: show });
  const offer = (text) => {
    button.hidden = !text;
    button.textContent = text;
  };
  return { element: h("div.news-anchor", { "aria-live": "polite" }, button), offer };
}

/** `load` gives the response for a format. It is fetched, since a link cannot carry the token. */
export function exportButtons(name, load, label = "Export") {
  const formats = [
    ["Markdown", "markdown", "md"],
    ["CSV", "csv", "csv"],
  ];
  const buttons = formats.map(([text, format, suffix]) =>
    workButton(text, async () => {
      const url = URL.createObjectURL(await (await load(format)).blob());
      h("a", { href: url, download: `${name}.${suffix}` }).click();
      URL.revokeObjectURL(url);
    }),
  );
  return h("span.group", { role: "group", "aria-label": "Export" }, h("span", label), buttons);
}
