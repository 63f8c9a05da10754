// What an editor can do to a thread and to an article.
import { getThread } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { currentRoute, go, href, remember, threadHref } from "../core/route.js";
import { headline } from "../parts/article.js";
import { checkbox, workButton } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { notify } from "../parts/notices.js";
import { threadTitle } from "../parts/summary.js";
import { askForToken } from "../parts/token-dialog.js";
import { Story } from "../thread/story.js";
import { carryOut, undoButton } from "./commands.js";
import { pickedThread, threadPicker } from "./thread-picker.js";

const button = (label, onclick) => h("button", { onclick }, label);

export function threadActions(desk, thread) {
  if (!desk.mayEdit) {
    return button("Edit…", () =>
      askForToken(desk.reload, "Your token only reads. Editing needs the edit token."),
    );
  }
  return h(
    "span.group",
    { role: "group", "aria-label": "Edit the thread" },
    button("Rename", () => rename(desk, thread)),
    button("Merge", () => merge(desk, thread)),
    workButton(thread.muted ? "Unmute" : "Mute", () => mute(desk, thread)),
    button("History", () =>
      go(href({ channel: desk.route.channel, page: "edits", id: thread.id })),
    ),
  );
}

export function articleActions(desk, story, article) {
  if (!desk.mayEdit) return [];
  return [
    story.thread.reports > 1 && workButton("Split from here", () => split(desk, story, article)),
    button("Move", () => move(desk, story, article)),
    h("button.warning", { onclick: () => kill(desk, story, article) }, "Kill"),
  ];
}

function rename(desk, thread) {
  const field = h("input", { name: "title", value: threadTitle(thread), maxlength: 200 });
  openDialog({
    title: "Rename this thread",
    body: [
      h("label.field", "Title", field),
      h("p.note", "Leave it empty to use a headline again."),
    ],
    action: "Rename",
    async submit(form) {
      const title = form.get("title").trim();
      const done = title ? "Thread renamed." : "The thread goes by a headline again.";
      if (await edit(desk, { rename: { thread: thread.id, title } }, () => done)) desk.reload();
    },
  });
  field.select();
}

async function mute(desk, { id, muted }) {
  const done = muted
    ? "Thread is back on the front page."
    : "Thread muted: it is off the front page.";
  if (await edit(desk, { mute: { thread: id, muted: !muted } }, () => done)) desk.reload();
}

function merge(desk, thread) {
  const open = (id) => go(threadHref(desk.route.channel, id));
  const consequences = (other) => [
    other.muted && !thread.muted && "That thread is muted. Merging puts it back on the front page.",
    thread.muted && !other.muted && "This thread will no longer be muted.",
    thread.renamed &&
      (other.renamed
        ? `Its title stays, so “${thread.title}” will be only in the history.`
        : `It will take this thread's title, “${thread.title}”.`),
  ];
  openDialog({
    title: "Merge this thread into another",
    body: (signal) => [
      h("p.note", "Its links will lead to the thread that you choose."),
      threadPicker({ ...desk, signal }, thread, consequences),
    ],
    action: "Merge",
    async submit(form) {
      const survivor = pickedThread(form);
      const action = { merge: { absorbed: thread.id, survivor } };
      const undone = () => open(thread.id);
      if (await edit(desk, action, () => "Threads merged.", undone)) open(survivor);
    },
  });
}

async function split(desk, shown, article) {
  const { channel, id } = desk.route;
  const story = shown.isWhole ? shown : new Story(await getThread(channel, id, {}, desk.signal));
  const branch = story.branchFrom(story.byKey.get(article.copy_of || article.key));
  const choices = story.articles
    .filter((one) => !one.copy_of)
    .map((one) =>
      checkbox(headline(one), { name: "key", value: one.key, checked: branch.has(one) }),
    );
  openDialog({
    title: "Split this thread",
    body: [
      h("p.note", "The ticked articles leave for a new thread, with their copies."),
      h("div.choices", choices),
    ],
    action: "Split",
    async submit(form) {
      const keys = form.getAll("key");
      if (!keys.length || keys.length === choices.length) {
        throw new Error("Tick at least one article to leave, and let at least one stay.");
      }
      const done = ({ started }) => [
        `${count(keys.length, "article")} split off. `,
        link(channel, started, "Open the new thread"),
      ];
      const action = { split: { thread: story.thread.id, keys } };
      if (await edit(desk, action, done)) afterLeaving(desk, false);
    },
  });
  document.querySelector("dialog :checked").scrollIntoView({ block: "center" });
}

function move(desk, story, article) {
  const { channel } = desk.route;
  const consequences = ({ muted }) => [
    muted && "That thread is muted, so the article will be off the front page.",
  ];
  openDialog({
    title: "Move this article to another thread",
    body: (signal) => [
      h("p.headline", headline(article)),
      threadPicker({ ...desk, signal }, story.thread, consequences),
    ],
    action: "Move",
    async submit(form) {
      const to_thread = pickedThread(form);
      const done = () => ["Article moved. ", link(channel, to_thread, "Open its new thread")];
      if (await edit(desk, { move: { key: article.key, to_thread } }, done)) {
        afterLeaving(desk, story.thread.articles === 1 + article.copies.length);
      }
    },
  });
}

function kill(desk, story, article) {
  const copies = article.copies.length;
  openDialog({
    title: "Kill this article?",
    body: [
      h("p.headline", headline(article)),
      h("p", "Its text is removed from the archive and from every output. This cannot be undone."),
      copies && h("p", `${count(copies, "copy", "copies")} will stay until killed too.`),
    ],
    action: "Kill the article",
    danger: true,
    async submit() {
      if (await edit(desk, { kill: { key: article.key } }, () => "Article killed.")) {
        afterLeaving(desk, story.thread.articles === 1);
      }
    },
  });
}

/** Makes the edit and says so, offering its undo. Gives whether the editor is still on this page. */
async function edit({ route }, action, message, afterUndo) {
  const outcome = await carryOut(route.channel, action);
  notify([
    message(outcome),
    !action.kill && [" ", undoButton(route.channel, outcome.id, afterUndo)],
  ]);
  return href(currentRoute()) === href(route);
}

function link(channel, thread, text) {
  return h("a", { href: threadHref(channel, thread) }, text);
}

function afterLeaving({ route, reload }, emptied) {
  if (emptied) return go(href({ channel: route.channel }));
  remember(route, { article: "", start: "", end: "" });
  reload();
}
