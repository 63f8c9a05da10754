import { h } from "../core/dom.js";
import { notify } from "./notices.js";

/**
 * A modal form. `submit` gets its FormData; if that throws, the dialog stays open and says why.
 * `body` may be a function, which gets a signal that fires when the dialog closes.
 * With `danger`, the keyboard starts on Cancel.
 */
export function openDialog({ title, body, action, submit, danger = false }) {
  const closing = new AbortController();
  const content = h("div.content", typeof body === "function" ? body(closing.signal) : body);
  const problem = h("p.problem", { role: "alert" });
  const confirm = action && h(danger ? "button.danger" : "button.primary", action);
  const cancel = h(
    "button",
    { type: "button", autofocus: danger, onclick: () => dialog.close() },
    action ? "Cancel" : "Close",
  );
  const form = h(
    "form",
    { onsubmit },
    h("h2", title),
    content,
    problem,
    h("footer", cancel, confirm),
  );
  const dialog = h("dialog", { "aria-label": title, onclose }, form);

  function onclose() {
    closing.abort();
    dialog.remove();
  }

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    problem.textContent = "";
    try {
      await submit(new FormData(form));
      dialog.close();
    } catch (error) {
      if (dialog.open) problem.textContent = error.message;
      else notify(error.message, { failed: true });
    }
    confirm.disabled = false;
  }

  addEventListener("hashchange", () => dialog.close(), { signal: closing.signal });
  document.body.append(dialog);
  dialog.showModal();
}

/** Closes any that may show words since withdrawn, or edit a thread that is no longer that one. */
export function closeStaleDialogs() {
  for (const dialog of document.querySelectorAll("dialog[open]")) {
    // One that is waiting for its own edit will say how that went.
    if (!dialog.querySelector("footer :disabled")) {
      // A refusal may have come a moment before, and must not go unread.
      const refusal = dialog.querySelector(".problem[role=alert]").textContent;
      const message = `The edit was not made, because the thread has just changed. ${refusal}`;
      notify(message.trim(), { failed: true });
    }
    dialog.close();
  }
}
