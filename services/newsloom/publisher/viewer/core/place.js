// Where the reader was in each entry of the tab's history, so that Back and a redraw keep it.
import { focusedKey, refocus } from "./dom.js";

const places = new Map();

/** An object for the page to note things in: numbers and keys, never words that a kill must reach. */
export function currentPlace() {
  // Only an entry that was visited before has a state, so a link leads to a fresh place.
  if (!places.has(history.state)) {
    history.replaceState(Math.random(), "");
    places.set(history.state, {});
  }
  return places.get(history.state);
}

export function notePosition(place) {
  place.scroll = scrollY;
  place.focus = focusedKey();
}

/** False if the reader has not been here before. */
export function restorePosition(place, container) {
  if (place.scroll === undefined) return false;
  scrollTo(0, place.scroll);
  refocus(container, place.focus);
  return true;
}
