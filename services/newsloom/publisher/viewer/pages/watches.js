// The watches, and the alerts of one or of all, the newest first.
import { getWatch, listAlerts, listWatches, openAlerts } from "../core/api.js";
import { fill, h, holdingStill, separated } from "../core/dom.js";
import { when } from "../core/format.js";
import { follow } from "../core/live.js";
import { threadHref } from "../core/route.js";
import { badges, byline, headline, labelled } from "../parts/article.js";
import { workButton } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { changeButtons, NOTIFY, watchButton, watchHref } from "../watches/dialogs.js";
import { lastSeen, markSeen } from "../watches/unread.js";

const ALERTS_AT_ONCE = 50;
const WATCHES_AT_ONCE = 20;

export async function watchesPage(context) {
  const { route, signal } = context;
  const title = route.id || "Watches";
  const [watches, alerts] = await Promise.all([
    route.id ? getWatch(route.id, signal).then(({ watch }) => ofOne(context, watch)) : all(context),
    alertList(context),
  ]);
  return { title, element: h("div.narrow.watches", h("h1", title), watches, alerts) };
}

function ofOne(context, watch) {
  const links = [
    h("a", { href: watchHref(context.route.channel) }, "All watches"),
    h("a", { href: `watches/${encodeURIComponent(watch.name)}.atom` }, "Atom feed"),
  ];
  return h("div", h("p.note", separated(links, " · ")), h("ol", watchRow(context, watch)));
}

async function all(context) {
  const list = h("ol");
  const more = workButton("More watches", load);
  let page = "";
  async function load() {
    const found = await listWatches({ page, limit: WATCHES_AT_ONCE }, context.signal);
    list.append(...found.watches.map((watch) => watchRow(context, watch)));
    page = found.next_page;
    more.hidden = !page;
  }
  await load();
  const advice = h("span.meta", "Or press Watch on a search or on a thread.");
  return h("div", h("div.controls", watchButton(context, "New watch"), advice), list, more);
}

function watchRow(context, watch) {
  const { name, query, thread, channels, notify, slack, webhook, problem } = watch;
  const facts = [
    thread && h("a", { href: threadHref(channels[0], thread) }, `Thread ${thread}`),
    query && h("code", query),
    NOTIFY[notify],
    channels.includes("*") ? "every channel" : channels.join(", "),
    ...[slack, webhook].map((address) => address && `to ${new URL(address).host}`),
  ];
  return h(
    "li.watch",
    h(
      "div",
      h("a.stop", { href: watchHref(context.route.channel, name) }, h("b", name)),
      h("p.meta", separated(facts, " · ")),
      problem && h("p.problem", `Not delivered to ${problem}`),
    ),
    h("span.group", changeButtons(context, watch)),
  );
}

async function alertList(context) {
  const { route, place, signal } = context;
  const list = h("ol.alerts");
  const more = workButton("Older alerts", () => (place.pages++, refresh()));
  place.pages ??= 1;
  place.seen ??= lastSeen();
  let loading;

  async function load() {
    const pages = [];
    do {
      const query = { limit: ALERTS_AT_ONCE, before: pages.at(-1)?.alerts[0]?.sequence };
      pages.push(await listAlerts(route.id, query, signal));
    } while (pages.length < place.pages && pages.at(-1).more);
    return pages;
  }

  async function refresh() {
    const mine = (loading = load());
    const pages = await mine;
    if (mine !== loading) return;
    const alerts = pages.flatMap((page) => page.alerts.toReversed());
    const rows = alerts.map((alert) => alertRow(route, alert, alert.sequence > place.seen));
    holdingStill(list, () => fill(list, rows.length ? rows : h("li", empty("No alerts yet"))));
    more.hidden = !pages.at(-1).more;
    if (!route.id) markSeen(pages[0].sequence);
    return pages[0].sequence;
  }

  // A kill or a correction of an article that is shown here is an alert itself.
  const open = ({ after }, stop) =>
    openAlerts(route.id, { after }, stop).catch((error) => {
      if (error.status === 404) context.reload();
      throw error;
    });
  follow(context, { after: await refresh(), open }, refresh);
  return h("section", h("h2", "Alerts"), list, more);
}

function alertRow(route, alert, isUnread) {
  const { article, kind, watch, news } = alert;
  const about = h(
    "p.meta",
    h("a", { href: watchHref(route.channel, watch) }, watch),
    " · alerted ",
    h("time", when(alert.raised_ms)),
    badges({
      Unread: isUnread,
      Correction: kind === "KIND_CORRECTION",
      Withdrawn: kind === "KIND_WITHDRAWAL",
    }),
  );
  const row = (...content) => h("li.alert", { "data-key": alert.sequence }, about, content);
  if (kind === "KIND_WITHDRAWAL") {
    return row(h("p.problem", "An article that this watch alerted was withdrawn. Do not use it."));
  }
  if (!article) return row(h("p.lead", "This article is no longer published."));
  const address = threadHref(alert.channel, article.thread, { article: article.key });
  return row(
    h("a.headline.stop", { href: address, dir: "auto" }, headline(article)),
    byline(article),
    news !== headline(article) && h("p.lead", { dir: "auto" }, news),
    labelled("Matched", alert.matched),
  );
}
