// What a reader has missed of one thread, wherever it is shown.
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { threadHref } from "../core/route.js";
import { badges, byline } from "../parts/article.js";
import { threadTitle } from "../parts/summary.js";
import { changeFollowed, followed } from "./marks.js";

export const hasNews = ({ sentences, withdrawn, moved }) =>
  sentences.length + withdrawn.length + moved.length > 0;

/** `opener` makes the element that leads to an article, from its key and its text. */
export function newsItems(sentences, opener) {
  return sentences.map((sentence) => {
    const { key, title, text, kind } = sentence;
    const meta = byline(sentence);
    const marks = { Corrected: kind === "KIND_CORRECTED", "Moved here": kind === "KIND_JOINED" };
    meta.append(...badges(marks).filter(Boolean));
    const quote = title && text !== title && h("p.quote", { dir: "auto" }, text);
    return h("li", { "data-key": key }, opener(key, title || text), quote, meta);
  });
}

export function departures(channel, { withdrawn, moved }) {
  const were = ({ length }) => `${count(length, "article")} ${length === 1 ? "was" : "were"}`;
  const link = (to) => h("a", { href: threadHref(channel, to.id) }, h("bdi", threadTitle(to)));
  return [
    withdrawn.length && h("p.note.withdrawn", `${were(withdrawn)} killed or withheld.`),
    moved.map(({ to, keys }) =>
      h("p.note", { "data-key": to.id }, `${were(keys)} moved to `, link(to)),
    ),
  ];
}

export function resetNote({ reset }) {
  return reset && h("p.note", "The archive no longer holds your mark, so this may not be exact.");
}

/** `aliases` are merged ids by which the reader may follow the thread. */
export function followButton(channel, id, aliases = []) {
  const ids = [id, ...aliases];
  const isOn = () => followed(channel).some((one) => ids.includes(one));
  const button = h("button.follow", { onclick });
  const label = () => (button.textContent = isOn() ? "Unfollow" : "Follow");
  function onclick() {
    changeFollowed(channel, ids, isOn() ? [] : [id]);
    label();
  }
  label();
  return button;
}
