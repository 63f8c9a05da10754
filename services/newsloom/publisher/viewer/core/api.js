// Every call to the publisher. Addresses are relative, so a proxy may serve us under any path.
import { readerLanguages } from "./language.js";
import { queryString } from "./route.js";
import { savedToken } from "./token.js";

let refused;

/** `listener` gets the error whenever the saved token, or the lack of one, is refused. */
export function onRefusal(listener) {
  refused = listener;
}

/** Rejects with an error fit to show, which has the `status` if there was an answer. */
async function request(path, query = {}, { headers, trial, ...options } = {}) {
  const token = trial ?? savedToken();
  headers = { ...headers, "Accept-Language": readerLanguages().join(",") };
  if (token) headers = { ...headers, Authorization: `Bearer ${token}` };
  const response = await fetch(`v1/${path}${queryString(query)}`, { headers, ...options }).catch(
    () => {
      throw new Error("Newsloom is not answering. Check that it is running.");
    },
  );
  if (response.ok) return response;
  const { error, outcome } = await response.json().catch(() => ({}));
  const message = outcome ? `Not done: ${outcome.rejection}.` : error;
  const { status } = response;
  const failure = Object.assign(new Error(message ?? `The server answered ${status}.`), { status });
  if (status === 401 && !trial && token === savedToken()) refused(failure);
  throw failure;
}

const within = (channel, ...parts) =>
  ["channels", channel, ...parts].map(encodeURIComponent).join("/");
const get = async (path, query, signal) => (await request(path, query, { signal })).json();

export const listChannels = (signal) => get("channels", {}, signal);
export const listFeeds = (signal) => get("feeds", {}, signal);
export const getAccess = (signal) => get("access", {}, signal);
export const tryToken = (token) => request("access", {}, { trial: token });
export const listThreads = (channel, query, signal) =>
  get(within(channel, "threads"), query, signal);
export const getThread = (channel, id, query, signal) =>
  get(within(channel, "threads", id), query, signal);
export const listStrands = (channel, id, signal) =>
  get(within(channel, "threads", id, "strands"), {}, signal);
export const getDigest = (channel, id, query, signal) =>
  get(within(channel, "threads", id, "digest"), query, signal);
export const listRelated = (channel, id, signal) =>
  get(within(channel, "threads", id, "related"), {}, signal);
export const catchUp = (channel, id, query, signal) =>
  get(within(channel, "threads", id, "catch-up"), query, signal);
export const catchUpChannel = (channel, query, signal) =>
  get(within(channel, "catch-up"), query, signal);
export const search = (channel, query, signal) => get(within(channel, "search"), query, signal);
export const listSources = (channel, query, signal) =>
  get(within(channel, "sources"), query, signal);
export const browse = (channel, query, signal) =>
  get(within(channel, "lattice", "browse"), query, signal);
export const suggestTerms = (channel, query, signal) =>
  get(within(channel, "lattice", "suggestions"), query, signal);
export const findChains = (channel, query, signal) => get(within(channel, "chains"), query, signal);
export const connect = (channel, query, signal) =>
  get(within(channel, "chains", "connect"), query, signal);
export const listUpdates = (channel, query, signal) =>
  get(within(channel, "updates"), query, signal);
export const getCommand = (channel, id) => get(within(channel, "commands", id));
export const listCommands = (channel, query, signal) =>
  get(within(channel, "commands"), query, signal);
export const lookUp = (channel, article, signal) =>
  get(within(channel, "lookup"), { article }, signal);

export async function getArticle(channel, article, signal) {
  return (await lookUp(channel, article, signal)).found[0].article;
}

export function exportThread(channel, id, format) {
  return request(within(channel, "threads", id, "timeline"), { format });
}

export function exportDigest(channel, id, query) {
  return request(within(channel, "threads", id, "digest"), query);
}

export function exportSearch(channel, query, format) {
  return request(within(channel, "search", "timeline"), { ...query, format });
}

export function openUpdates(channel, query, signal) {
  const headers = { Accept: "text/event-stream" };
  return request(within(channel, "updates"), query, { headers, signal });
}

export const sendCommand = (channel, action) => send("POST", within(channel, "commands"), action);
export const resumeFeed = (feed) => send("POST", "feeds/resume", { feed });

const watch = (name) => `watches/${encodeURIComponent(name)}`;
const alerts = (name) => (name ? `${watch(name)}/alerts` : "alerts");

async function send(method, path, fields) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method, headers, body: JSON.stringify(fields) })).json();
}

export const listWatches = (query, signal) => get("watches", query, signal);
export const getWatch = (name, signal) => get(watch(name), {}, signal);
export const createWatch = (fields) => send("POST", "watches", fields);
export const changeWatch = (name, fields) => send("PATCH", watch(name), fields);
export const deleteWatch = (name) => send("DELETE", watch(name));
export const listAlerts = (name, query, signal) => get(alerts(name), query, signal);
export const openAlerts = (name, query, signal) =>
  request(alerts(name), query, { headers: { Accept: "text/event-stream" }, signal });
