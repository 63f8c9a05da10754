// Shows the page that the address names.
import { listChannels, onRefusal } from "./core/api.js";
import { showConnection } from "./core/live.js";
import { currentPlace, notePosition, restorePosition } from "./core/place.js";
import { currentRoute } from "./core/route.js";
import { onTokenChange } from "./core/token.js";
import { catchUpPage } from "./pages/catch-up.js";
import { connectPage } from "./pages/connect.js";
import { editsPage } from "./pages/edits.js";
import { feedsPage } from "./pages/feeds.js";
import { frontPage } from "./pages/front.js";
import { latticePage } from "./pages/lattice.js";
import { searchPage } from "./pages/search.js";
import { threadPage } from "./pages/thread.js";
import { watchesPage } from "./pages/watches.js";
import { listenForKeys } from "./parts/keyboard.js";
import { setUpMasthead, showLanguages, showRoute } from "./parts/masthead.js";
import { failure, noSuchPage } from "./parts/states.js";
import { countUnread } from "./watches/unread.js";

const PAGES = new Map([
  ["", frontPage],
  ["catch-up", catchUpPage],
  ["search", searchPage],
  ["thread", threadPage],
  ["watches", watchesPage],
  ["lattice", latticePage],
  ["connect", connectPage],
  ["edits", editsPage],
  ["feeds", feedsPage],
]);
const NOT_READY_MS = 3000;
const main = document.querySelector("main");
let visit = new AbortController();
let shownPlace;

function leave() {
  visit.abort();
  visit = new AbortController();
  showConnection("");
  if (shownPlace) notePosition(shownPlace);
  shownPlace = undefined;
}

// A page gets its route, its place, a signal that fires when the reader leaves, a way to start
// again, and its channel's entry in the list as `head`. It returns its title and element, `shown` if
// it must measure itself, and `arrive` if it scrolls.
async function show() {
  leave();
  const { signal } = visit;
  const [route, place] = [currentRoute(), currentPlace()];
  let page;
  main.ariaBusy = "true";
  try {
    const { channels } = await listChannels(signal);
    const filled = channels.filter(({ articles }) => articles).map(({ name }) => name);
    route.channel ||= filled.includes("main") ? "main" : (filled[0] ?? "main");
    showRoute(
      route,
      channels.map(({ name }) => name),
    );
    const head = channels.find(({ name }) => name === route.channel);
    showLanguages(head?.languages ?? []);
    const context = { route, place, signal, reload: show, head };
    page = await (PAGES.get(route.page) ?? noSuchPage)(context);
  } catch (error) {
    if (signal.aborted) return;
    // A publisher that is still catching up will soon be ready.
    if (error.status === 503) setTimeout(() => signal.aborted || show(), NOT_READY_MS);
    return display({ title: "Problem", element: failure(error, show) });
  }
  if (signal.aborted) return;
  display(page);
  if (!restorePosition(place, main) && !page.arrive?.()) scrollTo(0, 0);
  shownPlace = place;
  countUnread(signal);
}

function display({ title, element, shown }) {
  document.title = `${title} · Newsloom`;
  main.replaceChildren(element);
  shown?.();
  main.ariaBusy = "false";
}

// A tab that may not read hears of no kill, so it must not go on showing anything.
function lockOut(error) {
  leave();
  for (const element of document.querySelectorAll("dialog, .notice")) element.remove();
  display({ title: "Token needed", element: failure(error, show) });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", async () => {
  await show();
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
});
onRefusal(lockOut);
onTokenChange(show);
setUpMasthead(show);
listenForKeys();
show();
