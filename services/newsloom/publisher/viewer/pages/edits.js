// The history of edits, of the channel or of one thread, each with its Undo.
import { getAccess, listCommands } from "../core/api.js";
import { fill, h, holdingStill, separated } from "../core/dom.js";
import { count, when } from "../core/format.js";
import { follow } from "../core/live.js";
import { href, threadHref } from "../core/route.js";
import { undoButton } from "../editing/commands.js";
import { badges } from "../parts/article.js";
import { workButton } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { askForToken } from "../parts/token-dialog.js";

const FINAL = ["ACTION_KILL", "ACTION_UNDO"];

export async function editsPage(context) {
  const { route, signal, reload } = context;
  const { channel, id: thread } = route;
  const title = thread ? "Edits of a thread" : "Edits";
  if (!(await getAccess(signal)).may_edit) {
    const enter = h("button.primary", { onclick: () => askForToken(reload) }, "Enter token");
    return { title, element: empty("Only editors see the history", enter) };
  }
  const list = h("ol.edits");
  let wanted = 1;
  const more = workButton("Older edits", () => (wanted++, refresh()));

  async function refresh() {
    const pages = [];
    do pages.push(await listCommands(channel, { thread, page: pages.at(-1)?.next_page }, signal));
    while (pages.length < wanted && pages.at(-1).next_page);
    const rows = pages.flatMap(({ commands }) => commands).map((one) => row(channel, one));
    holdingStill(list, () => fill(list, rows.length ? rows : h("li", empty("No edits yet"))));
    more.hidden = !pages.at(-1).next_page;
    return pages[0].sequence;
  }

  const after = await refresh();
  follow(context, { after }, refresh, (update) => update?.kind !== "KIND_ARTICLE_ADDED");
  const wider = thread && [
    h("a", { href: threadHref(channel, thread) }, "The thread"),
    h("a", { href: href({ channel, page: "edits" }) }, "All edits"),
  ];
  const links = wider && h("p.note", separated(wider, " · "));
  return { title, element: h("div.narrow", h("h1", title), links, list, more) };
}

function row(channel, command) {
  const { action, editor, made_ms, obstacle, undone_by, undoes } = command;
  const isBlocked = obstacle && !undone_by && !FINAL.includes(action);
  return h(
    "li",
    { "data-key": command.sequence },
    h(
      "div",
      h("p", undoes && h("b", "Undid: "), sentence(channel, command)),
      h(
        "p.meta",
        separated([editor && h("bdi", editor), h("time", when(made_ms))], " · "),
        badges({ Undone: undone_by }),
      ),
      isBlocked && h("p.meta", `It cannot be undone: ${obstacle}.`),
    ),
    !obstacle && undoButton(channel, command.id),
  );
}

function sentence(channel, command) {
  const link = (id, title, options) =>
    h("a", { href: threadHref(channel, id, options) }, h("bdi", title || `thread ${id}`));
  const quoted = (title) => ["“", h("bdi", title), "”"];
  const thread = link(command.thread, command.thread_title);
  const origin = link(command.from_thread, command.from_thread_title);
  const articles = count(command.articles, "article");
  const former = command.former_title && [", in place of ", quoted(command.former_title)];
  switch (command.undoes ? command.undone_action : command.action) {
    case "ACTION_MERGE":
      return ["Merged ", origin, ` (${articles}) into `, thread];
    case "ACTION_SPLIT":
      return [`Split ${articles} from `, origin, " to start ", thread];
    case "ACTION_MOVE": {
      const moved = command.headline ? quoted(command.headline) : "an article since withdrawn";
      return ["Moved ", moved, " from ", origin, " to ", thread];
    }
    case "ACTION_RENAME": {
      const lost = command.title_dropped ? "a title since dropped" : "a headline";
      const title = command.title ? quoted(command.title) : lost;
      return [
        "Gave ",
        link(command.thread, "a thread"),
        " ",
        command.title && "the title ",
        title,
        former,
      ];
    }
    case "ACTION_MUTE":
      return ["Muted ", thread];
    case "ACTION_UNMUTE":
      return ["Unmuted ", thread];
    case "ACTION_KILL":
      return ["Killed an article", command.thread_title && [" of ", thread]];
    default:
      return "an edit that has left the history";
  }
}
