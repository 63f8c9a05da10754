// Times and numbers as people read them.

const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const LONG_TITLE = 110;

/** A bare date is stored, and often sent, as UTC midnight. It gets no hour and no shift of zone. */
export const isBareDate = (ms) => ms % DAY === 0;

function format(options) {
  const local = new Intl.DateTimeFormat(undefined, options);
  const utc = new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" });
  return (ms) => (isBareDate(ms) ? utc : local).format(ms);
}

export const shortDay = format({ day: "numeric", month: "short" });
export const longDay = format({ day: "numeric", month: "short", year: "numeric" });
export const year = format({ year: "numeric" });
const hourAndMinute = format({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

const weekDay = format({ weekday: "short", day: "numeric", month: "short", year: "numeric" });

/** Given a day such as 2011-03-14. */
export const dayNamed = (day) => weekDay(Date.parse(day) || 0);

export function timeOfDay(ms) {
  return isBareDate(ms) ? "" : hourAndMinute(ms);
}

/** The year is left out when it is that of `clock`. */
export function when(ms, clock = Date.now()) {
  const day = year(ms) === year(clock) ? shortDay(ms) : longDay(ms);
  return isBareDate(ms) ? day : `${day}, ${timeOfDay(ms)}`;
}

export function duration(ms) {
  if (ms < HOUR) return `${Math.max(1, Math.round(ms / MINUTE))} min`;
  if (ms < 2 * DAY) return `${Math.round(ms / HOUR)} h`;
  const days = ms / DAY;
  return days < 90 ? `${Math.round(days)} days` : `${Math.round(days / 30.4)} months`;
}

export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
}

/** Attributes for a title: whole sentences and all capitals need smaller type. */
export function titleSetting(title) {
  const capitals = /\p{Lu}/u.test(title) && !/\p{Ll}/u.test(title);
  return { dir: "auto", "data-small": capitals || title.length > LONG_TITLE };
}
