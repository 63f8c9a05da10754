// Making, changing and deleting a watch.
import { changeWatch, createWatch, deleteWatch, getAccess } from "../core/api.js";
import { h } from "../core/dom.js";
import { go, href } from "../core/route.js";
import { checkbox, workButton } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { notify } from "../parts/notices.js";
import { askForToken } from "../parts/token-dialog.js";

export const NOTIFY = {
  new_thread: "New stories",
  development: "Developments",
  article: "Every article",
};
const LONGEST_NAME = 100;

export const watchHref = (channel, name) => href({ channel, page: "watches", id: name });

/** `draft` has a `query` or a `thread`. A name outlasts a kill, so no headline is offered as one. */
export function watchButton(context, label, draft = {}) {
  const { channel } = context.route;
  const name = draft.thread ? `Thread ${draft.thread} of ${channel}` : (draft.query ?? "");
  const usable = name.replaceAll("/", " ").slice(0, LONGEST_NAME);
  const watch = { notify: "development", channels: [channel], ...draft, name: usable };
  return editorsButton(context, label, () => edit(context, watch, true));
}

export function changeButtons(context, watch) {
  return [
    editorsButton(context, "Change", () => edit(context, watch, false)),
    editorsButton(context, "Delete", () => remove(context, watch)),
  ];
}

function editorsButton({ signal, reload }, label, open) {
  return workButton(label, async () => {
    if ((await getAccess(signal)).may_edit) open();
    else askForToken(reload, "Your token only reads. Watches need the edit token.");
  });
}

function edit({ route, reload }, watch, isNew) {
  const input = (label, name, more) =>
    h("label.field", label, h("input", { name, value: watch[name], autocomplete: "off", ...more }));
  const modes = Object.entries(NOTIFY)
    .filter(([mode]) => !(watch.thread && mode === "new_thread"))
    .map(([value, label]) => h("option", { value, selected: value === watch.notify }, label));
  const wasEverywhere = watch.channels.includes("*");
  const named = wasEverywhere ? [route.channel] : watch.channels;
  const everywhere = { name: "everywhere", checked: wasEverywhere };

  async function submit(form) {
    const typed = (name) => form.get(name)?.trim();
    const fields = Object.fromEntries(
      ["name", "query", "notify", "slack", "webhook"].map((name) => [name, typed(name)]),
    );
    fields.channels = form.has("everywhere") ? ["*"] : named;
    const saved = await (isNew
      ? createWatch({ ...fields, thread: watch.thread })
      : changeWatch(watch.name, fields));
    const { name, secret } = saved.watch;
    if (route.page === "watches") await reload();
    else notify(["Watching ", h("a", { href: watchHref(route.channel, name) }, name), "."]);
    if (secret) showSecret(secret);
  }

  openDialog({
    title: isNew ? `Watch ${watch.thread ? "this thread" : "a query"}` : `Change ${watch.name}`,
    body: [
      isNew && input("Name", "name", { required: true, maxlength: LONGEST_NAME }),
      input(watch.thread ? "Only if it matches (optional)" : "Query", "query", {
        required: !watch.thread,
        autocapitalize: "off",
      }),
      h("label.field", "Alert on", h("select", { name: "notify" }, modes)),
      !watch.thread && checkbox(`In every channel, not only ${named.join(", ")}`, everywhere),
      input("Slack or look-alike address (optional)", "slack", { inputmode: "url" }),
      input("Signed webhook address (optional)", "webhook", { inputmode: "url" }),
    ],
    action: "Save",
    submit,
  });
}

function showSecret(value) {
  openDialog({
    title: "The webhook's secret",
    body: [
      h("p.note", "The receiver checks signatures with it. It is shown only this once."),
      h("label.field", "Secret", h("input", { value, readonly: true })),
    ],
  });
}

function remove({ route }, { name }) {
  openDialog({
    title: `Delete ${name}?`,
    body: h("p.note", "Its alerts go with it."),
    action: "Delete",
    danger: true,
    async submit() {
      await deleteWatch(name);
      go(watchHref(route.channel));
    },
  });
}
