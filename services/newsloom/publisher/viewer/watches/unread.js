// The number of alerts that this browser has yet to show, beside the section's name.
import { listAlerts } from "../core/api.js";
import { pause } from "../core/live.js";

const NAME = "newsloom.alerts";
const POLL_MS = 10_000; // A second stream would take another of a host's six connections.
const MOST_COUNTED = 9;
const sections = document.querySelector("#sections");

export const lastSeen = () => Number(localStorage.getItem(NAME));

export function markSeen(sequence) {
  localStorage.setItem(NAME, Math.max(sequence, lastSeen()));
  show("");
}

export async function countUnread(signal) {
  for (; !signal.aborted; await pause(POLL_MS)) {
    if (document.hidden) continue;
    const after = lastSeen();
    const page = await listAlerts("", { after, limit: MOST_COUNTED }, signal).catch(() => {});
    if (page && after === lastSeen()) show(page.more ? `${MOST_COUNTED}+` : page.alerts.length);
  }
}

// The links are drawn again for each page, and so take the count from their parent.
function show(count) {
  sections.style.setProperty("--unread", count ? `"${count}"` : "none");
}
