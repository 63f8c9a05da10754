// What a reader sees in place of content.
import { h } from "../core/dom.js";
import { savedToken } from "../core/token.js";
import { askForToken } from "./token-dialog.js";

export function empty(heading, ...advice) {
  return h(
    "div.state",
    h("h2", heading),
    advice.map((line) => h("p", line)),
  );
}

export function failure(error, retry) {
  if (error.status === 401) {
    const heading = savedToken() ? "Your token no longer works" : "This Newsloom needs a token";
    const onclick = () => askForToken(retry, `${heading}.`);
    const enter = h("button.primary", { onclick }, "Enter token");
    return empty(heading, "Ask whoever runs it for one.", enter);
  }
  if (error.status === 404) return empty("Not found", error.message, homeLink());
  const heading = error.status === 503 ? "Not ready yet" : "That did not work";
  return empty(heading, error.message, h("button", { onclick: retry }, "Try again"));
}

export function noSuchPage() {
  return { title: "Not found", element: empty("There is no such page", homeLink()) };
}

function homeLink() {
  return h("a", { href: document.querySelector(".brand").href }, "Go to the front page");
}

/** A part of a page that loads by itself, so that the rest need not wait for it. */
export function loading(label, load) {
  const element = h("div");
  async function start() {
    element.replaceChildren(h("p.note.waiting", label));
    element.replaceChildren(await load().catch((error) => failure(error, start)));
  }
  start();
  return element;
}
