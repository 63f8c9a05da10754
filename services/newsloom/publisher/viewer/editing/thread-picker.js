// Finds another thread for a merge or a move: by its words, by its editor's title or by its link.
import { getThread, listThreads, search } from "../core/api.js";
import { fill, h, separated } from "../core/dom.js";
import { when } from "../core/format.js";
import { follow } from "../core/live.js";
import { threadBadges, threadCounts, threadTitle } from "../parts/summary.js";

const TYPING_PAUSE_MS = 200;
// The viewer's address of a thread, or that of the API or of a feed.
const LINK = /(?:#|\/channels)\/([^/?#]+)\/threads?\/(\d+)/;

/** `consequences` gives what the editor should know of the thread that she has chosen. */
export function threadPicker({ route, signal }, current, consequences) {
  const field = h("input", { type: "search", placeholder: "Words, or a thread's link", oninput });
  const choices = h("div.choices", { role: "radiogroup", "aria-label": "Threads", onchange });
  const warning = h("p.consequences", { "aria-live": "polite" });
  let offered = [];
  let timer;
  let latest;

  const chosenId = () => Number(choices.querySelector(":checked")?.value);

  async function offer() {
    const request = (latest = candidates(route.channel, field.value.trim(), current));
    let problem = "No other thread matches.";
    const threads = await request.catch((error) => ((problem = error.message), []));
    if (request !== latest) return;
    const [id, hadFocus] = [chosenId(), choices.contains(document.activeElement)];
    offered = threads.filter((thread) => thread.id !== current.id);
    fill(choices, offered.length ? offered.map((one) => choice(one, id)) : h("p.note", problem));
    if (hadFocus) choices.querySelector(":checked")?.focus();
    onchange();
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(offer, TYPING_PAUSE_MS);
  }

  function onchange() {
    const chosen = offered.find(({ id }) => id === chosenId());
    fill(warning, chosen && separated(consequences(chosen), " "));
  }

  // Each title is a headline, or may quote one, so a kill or an edit elsewhere must reach it.
  offer();
  follow({ route, signal }, {}, offer, (update) => update?.kind !== "KIND_ARTICLE_ADDED");
  return [h("label.field", "Find the thread", field), choices, warning];
}

export function pickedThread(form) {
  if (!form.has("thread")) throw new Error("Choose a thread first.");
  return Number(form.get("thread"));
}

async function candidates(channel, text, current) {
  const [, linkedChannel, linked] = text.match(LINK) ?? [];
  if (linked && decodeURIComponent(linkedChannel) !== channel) {
    throw new Error(`That link is to another channel. Choose a thread of “${channel}”.`);
  }
  if (linked) return [(await getThread(channel, linked, {})).thread];
  async function about(q) {
    const { titled, groups } = await search(channel, { q, per_thread: 1 });
    return [...titled, ...groups.map(({ thread }) => thread)];
  }
  const newest = async () => (await listThreads(channel, { order: "latest", limit: 20 })).threads;
  // The likeliest ones share a key name with this thread.
  const lists = text ? [about(text)] : [...current.names.slice(0, 2).map(about), newest()];
  const threads = (await Promise.all(lists)).flat();
  return [...new Map(threads.map((thread) => [thread.id, thread])).values()];
}

function choice(thread, chosenId) {
  const facts = separated([...threadCounts(thread), when(thread.latest_ms)], " · ");
  return h(
    "label.check",
    h("input", {
      type: "radio",
      name: "thread",
      value: thread.id,
      checked: thread.id === chosenId,
    }),
    h("div", h("bdi", threadTitle(thread)), h("p.meta", facts, threadBadges(thread))),
  );
}
