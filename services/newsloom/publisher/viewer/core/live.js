// The update stream, used as a signal: a page that hears of a change asks for a fresh snapshot.
import { openUpdates } from "./api.js";
import { withKey } from "./dom.js";

const RETRY_MS = 2000;
const REFRESH_GAP_MS = 1000;
const SILENCE_MS = 40_000; // The server sends something every 15 seconds.

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Follows the channel, or one `thread`, from the snapshot numbered `after`. Calls `refresh` soon
 * after each update that `matters`, which is given null for updates that were missed. If a restore
 * has lost the snapshot's `history`, nothing on the page can be trusted, so it is loaded again.
 * `open` may give another stream than the channel's.
 */
export async function follow(context, start, refresh, matters = () => true) {
  const { route, signal } = context;
  const { thread, open = (query, stop) => openUpdates(route.channel, query, stop) } = start;
  let { after, history } = start;
  const changed = throttled(refresh, signal);
  let query = { after, thread };
  while (!signal.aborted) {
    // A browser gives one host six connections, so a hidden tab must not hold one.
    const switched = new AbortController();
    const stop = AbortSignal.any([signal, switched.signal]);
    document.addEventListener("visibilitychange", () => switched.abort(), { signal: stop });
    if (document.hidden) {
      await new Promise((resolve) => stop.addEventListener("abort", resolve));
      continue;
    }
    let state = "Reconnecting";
    try {
      const response = await open({ ...query, history }, stop);
      showConnection("Live");
      let resuming = query.after === undefined;
      for await (const { name, data } of events(response.body)) {
        if (name === "reset") return context.reload();
        if (resuming && data.sequence !== after && matters(null)) changed();
        if (name !== "cursor" && matters(data)) changed();
        ({ sequence: after, history } = data);
        resuming = false;
      }
    } catch (error) {
      // A channel does not exist before its first article.
      if (error.status === 404) state = "Waiting";
    }
    // One fresh snapshot costs less than the hours of updates that a tab may sleep through.
    query = { thread };
    if (!stop.aborted) {
      showConnection(state);
      await pause(RETRY_MS);
    }
    switched.abort();
  }
}

/** For pages that take no news, but must never go on showing killed or corrected text. */
export function reloadOnAmendment(context, after, history) {
  follow(context, { after, history }, context.reload, (update) => !update || amendsShown(update));
}

export function amendsShown({ kind, key, removed_keys, removed_threads, threads }) {
  const shown = (one) => withKey(document.querySelector("main"), one);
  return (
    kind !== "KIND_ARTICLE_ADDED" &&
    [key, ...removed_keys, ...removed_threads, ...threads.map(({ id }) => id)].some(shown)
  );
}

// EventSource cannot send a token, so the stream is read by hand.
async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let name;
  async function next() {
    const timer = setTimeout(() => reader.cancel(), SILENCE_MS);
    return reader.read().finally(() => clearTimeout(timer));
  }
  for (let read = await next(); !read.done; read = await next()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      if (line.startsWith("data:")) yield { name, data: JSON.parse(line.slice(5)) };
    }
  }
}

function throttled(refresh, signal) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      const start = performance.now();
      await refresh().catch(() => (wanted = true));
      // A huge thread is asked for less often.
      await pause(Math.max(REFRESH_GAP_MS, 3 * (performance.now() - start)));
    }
    running = false;
  };
}

export function showConnection(state) {
  const light = document.querySelector("#connection");
  light.textContent = light.dataset.state = state;
}
