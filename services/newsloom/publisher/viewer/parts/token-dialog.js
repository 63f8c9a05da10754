import { tryToken } from "../core/api.js";
import { h } from "../core/dom.js";
import { savedToken, saveToken, tokenLasts } from "../core/token.js";
import { checkbox } from "./controls.js";
import { openDialog } from "./dialog.js";

export function askForToken(then, reason = "Only needed if this server was given a token.") {
  const field = h("input", {
    type: "password",
    name: "token",
    value: savedToken(),
    pattern: "[ -~]*",
    title: "A token has only ASCII letters, digits and signs.",
  });
  openDialog({
    title: "Access token",
    body: [
      h("p.note", reason, " Save an empty one to sign out."),
      h("label.field", "Token", field),
      checkbox("Remember on this device", { name: "lasting", checked: tokenLasts() }),
    ],
    action: "Save",
    async submit(form) {
      const token = form.get("token").trim();
      if (token) await tryToken(token).catch(explainRefusal);
      saveToken(token, form.has("lasting"));
      then();
    },
  });
  field.select();
}

function explainRefusal(error) {
  throw error.status === 401 ? new Error("That token was refused, and has not been saved.") : error;
}
