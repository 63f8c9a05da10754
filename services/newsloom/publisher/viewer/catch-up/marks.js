// How far the reader has read, as sequence numbers, and which threads she follows. On this device.
import { currentRoute } from "../core/route.js";

const VISIT = "newsloom.visit";
const MOST_MARKS = 500;
const MOST_FOLLOWED = 200;

function stored(channel) {
  const found = JSON.parse(localStorage.getItem(`newsloom.read.${channel}`));
  return { threads: [], followed: [], ...found };
}

function store(channel, changes) {
  const changed = JSON.stringify({ ...stored(channel), ...changes });
  localStorage.setItem(`newsloom.read.${channel}`, changed);
}

/** A snapshot's place, as the API takes it. The history tells if a restore has lost that place. */
export const markOf = ({ sequence, history }) => ({ after: sequence, history });
export const channelMark = (channel) => stored(channel).mark;
export const markChannel = (channel, snapshot) => store(channel, { mark: markOf(snapshot) });
export const threadMark = (channel, id) => new Map(stored(channel).threads).get(Number(id));
export const followed = (channel) => stored(channel).followed;

/** A new reader has missed nothing yet. */
export function startMark(channel, snapshot) {
  if (!channelMark(channel)) markChannel(channel, snapshot);
}

function markThread(channel, id, mark) {
  const others = stored(channel).threads.filter(([other]) => other !== id);
  store(channel, { threads: [...others, [id, mark]].slice(-MOST_MARKS) });
}

export function changeFollowed(channel, dropped, added) {
  const kept = followed(channel).filter((id) => ![...dropped, ...added].includes(id));
  store(channel, { followed: [...kept, ...added].slice(-MOST_FOLLOWED) });
}

/**
 * A stay in one thread, through all its views and reloads. Reading moves the thread's mark at
 * once, so the visit keeps the mark that it began with, and the id that the mark is for.
 */
export class Visit {
  constructor({ channel, id }) {
    const going = JSON.parse(sessionStorage.getItem(VISIT));
    if (going?.channel === channel && going.id === Number(id)) return Object.assign(this, going);
    this.channel = channel;
    this.id = this.readAs = Number(id);
    this.mark = threadMark(channel, id);
    this.isFirst = !this.mark;
  }

  /** `isRead` is false for a view that only says what is unread. */
  noteShown(snapshot, isRead) {
    const { id } = snapshot.thread;
    if (id !== this.id && followed(this.channel).includes(this.id)) {
      changeFollowed(this.channel, [this.id], [id]);
    }
    this.id = id;
    if (isRead) {
      this.mark ??= markOf(snapshot);
      markThread(this.channel, id, markOf(snapshot));
    }
    sessionStorage.setItem(VISIT, JSON.stringify(this));
  }

  markRead(news) {
    Object.assign(this, { mark: markOf(news), readAs: news.thread.id, isFirst: false });
    this.noteShown(news, true);
  }

  /** Undefined for one who has only just found the thread, and so wants all of it. */
  lastRead(thread) {
    return this.isFirst && thread.changed <= this.mark?.after ? undefined : this.mark;
  }
}

addEventListener("hashchange", () => {
  if (currentRoute().page !== "thread") sessionStorage.removeItem(VISIT);
});
