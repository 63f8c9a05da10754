// The bar on every page: channel, sections, search, theme and token.
import { fill, h } from "../core/dom.js";
import { chooseLanguage, chosenLanguage, languageName } from "../core/language.js";
import { go, href } from "../core/route.js";
import { showShortcuts } from "./keyboard.js";
import { askForToken } from "./token-dialog.js";

const SECTIONS = {
  "": "Threads",
  "catch-up": "Catch up",
  watches: "Watches",
  lattice: "Lattice",
  edits: "Edits",
  feeds: "Feeds",
};
const SCROLL_MARGIN = 80;
const THEME = "newsloom.theme";
const channel = document.querySelector("#channel");
const language = document.querySelector("#language");
const search = document.querySelector("#search");
let shown = { channel: "main", page: "", options: {} };

export function setUpMasthead(reload) {
  channel.addEventListener("change", () => {
    // A thread id means nothing in another channel.
    const kept = shown.id ? {} : shown;
    go(href({ ...kept, channel: channel.value }));
  });
  // The search page's filters belong to this form too, so all that is typed goes together.
  search.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = [...new FormData(search)].map(([name, value]) => [name, value.trim()]);
    search.q.blur();
    go(href({ channel: shown.channel, page: "search", options: Object.fromEntries(typed) }));
  });
  language.addEventListener("change", () => {
    chooseLanguage(language.value);
    reload();
  });
  document.querySelector("#help").addEventListener("click", showShortcuts);
  document.querySelector("#token").addEventListener("click", () => askForToken(reload));
  document.querySelector("#theme").addEventListener("click", switchTheme);
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

export function showRoute(route, channels) {
  shown = route;
  const names = [...new Set([...channels, route.channel])];
  fill(
    channel,
    names.map((name) => h("option", { selected: name === route.channel }, name)),
  );
  const links = Object.entries(SECTIONS).map(([page, name]) => {
    const address = href({ channel: route.channel, page });
    return h("a", { href: address, "aria-current": page === route.page && "page" }, name);
  });
  const sections = fill(document.querySelector("#sections"), links);
  const current = sections.querySelector("[aria-current]");
  if (current) sections.scrollLeft = current.offsetLeft - links[0].offsetLeft - SCROLL_MARGIN;
  document.querySelector(".brand").href = href({ channel: route.channel });
  if (document.activeElement !== search.q) search.q.value = route.options.q ?? "";
}

/** The choice is offered only where there is one to make. */
export function showLanguages(codes) {
  const chosen = chosenLanguage();
  const offered = [...new Set([...codes, chosen])].filter((code) => /^[a-z]+$/.test(code));
  offered.sort((one, other) => languageName(one).localeCompare(languageName(other)));
  const option = (value) => h("option", { value, selected: value === chosen }, languageName(value));
  fill(language, h("option", { value: "" }, "Browser’s language"), offered.map(option));
  language.hidden = codes.length < 2;
}

// Switching back to the system's own theme follows the system again.
function switchTheme() {
  const { dataset } = document.documentElement;
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "" : other;
  localStorage.setItem(THEME, dataset.theme);
}
