// Sends an editor's command and reports what the threader made of it.
import { getCommand, sendCommand } from "../core/api.js";
import { pause } from "../core/live.js";
import { workButton } from "../parts/controls.js";
import { notify } from "../parts/notices.js";

const PATIENCE_MS = 20_000;

/** The outcome, once the command is applied. Throws an error fit to show otherwise. */
export async function carryOut(channel, action) {
  let { outcome } = await sendCommand(channel, action);
  const deadline = Date.now() + PATIENCE_MS;
  while (outcome.state === "STATE_PENDING") {
    if (Date.now() > deadline) {
      throw new Error("The edit is queued. It takes effect when the threader reaches it.");
    }
    await pause(500);
    ({ outcome } = await getCommand(channel, outcome.id));
  }
  if (outcome.state === "STATE_REJECTED") throw new Error(`Not done: ${outcome.rejection}.`);
  return outcome;
}

/** Takes back the command with that id, and `then` goes wherever that calls for. */
export function undoButton(channel, command, then) {
  const button = workButton("Undo", async () => {
    await carryOut(channel, { undo: { command } });
    button.closest(".notice")?.remove();
    notify("The edit is undone.");
    then?.();
  });
  return button;
}
