import { h } from "../core/dom.js";
import { tabs } from "../parts/controls.js";

const LABELS = {
  graph: "Graph",
  tree: "Tree table",
  outline: "Outline",
  full: "Full story",
  new: "Catch me up",
};

/** From this size the server divides a thread into strands. */
export const isBig = (thread) => thread.reports >= 50;

export function viewTabs(route, current, thread) {
  const labels = isBig(thread) ? { overview: "Overview", ...LABELS } : LABELS;
  return h("div.controls", tabs(route, "view", current, labels));
}
