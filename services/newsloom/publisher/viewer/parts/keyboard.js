// Single-key shortcuts. A page offers one by marking a control with `data-shortcut`.
import { h } from "../core/dom.js";
import { openDialog } from "./dialog.js";

const SHORTCUTS = [
  ["/", "Search"],
  ["j k", "Next and previous thread or article"],
  ["Enter", "Open it"],
  ["a", "Go to the article beside a thread"],
  ["1 to 6", "Switch the order, or the view of a thread"],
  ["n", "Show what has come in"],
  ["u", "Up to the front page"],
  ["Esc", "Close a dialog or an article"],
  ["?", "This list"],
];
const ACTIONS = {
  "/": () => document.querySelector("#search input").select(),
  j: () => step(1),
  k: () => step(-1),
  u: () => document.querySelector(".brand").click(),
  "?": showShortcuts,
};

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.target.matches("input:not([type=checkbox]), select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const control = document.querySelector(
      `[data-shortcut="${CSS.escape(event.key)}"]:not([hidden])`,
    );
    const action = control ? () => control.click() : ACTIONS[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function step(direction) {
  const stops = [...document.querySelectorAll("main .stop")];
  const { activeElement } = document;
  const chosen = activeElement.closest(".panel") && document.querySelector(".chosen .stop");
  const at = stops.indexOf(chosen || activeElement);
  const inView = () => stops.find((stop) => stop.getBoundingClientRect().top > 0);
  const next = at < 0 ? inView() : stops[at + direction];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function showShortcuts() {
  const rows = SHORTCUTS.map(([keys, effect]) => [h("dt", h("kbd", keys)), h("dd", effect)]);
  openDialog({ title: "Keyboard shortcuts", body: h("dl.shortcuts", rows) });
}
