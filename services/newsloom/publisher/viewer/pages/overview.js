// A big thread at a glance: its strands, its digest and the threads related to it.
import { Visit } from "../catch-up/marks.js";
import { getAccess, getDigest, listRelated, listStrands } from "../core/api.js";
import { fill, h, holdingStill } from "../core/dom.js";
import { count, when } from "../core/format.js";
import { follow } from "../core/live.js";
import { remember } from "../core/route.js";
import { digestList, digestQuery } from "../overview/digest.js";
import { strandChart } from "../overview/strands.js";
import { newsButton } from "../parts/controls.js";
import { closeStaleDialogs } from "../parts/dialog.js";
import { briefRow, threadTitle } from "../parts/summary.js";
import { arrivals } from "../thread/arrivals.js";
import { threadHeading } from "../thread/heading.js";
import { WHOLE } from "../thread/part.js";
import { retitled } from "../thread/story.js";
import { isBig, viewTabs } from "../thread/tabs.js";

/** Gives nothing if the thread is too small to have one. */
export async function overviewPage(context) {
  const { route, signal } = context;
  const visit = new Visit(route);
  let latest = await load();
  if (!latest) return;
  remember(route, { ...WHOLE, view: "overview", article: "", start: "", end: "" });
  const desk = { ...context, mayEdit: (await getAccess(signal)).may_edit };
  const between = arrivals(context);
  let shown;

  const [heading, strands, digest] = [
    "header.thread-heading",
    "section.strands",
    "section.digest",
  ].map((name) => h(name));
  const related = h("aside.related-threads", { "aria-label": "Related threads" });
  const news = newsButton(() => holdingStill(element, draw));
  const element = h(
    "div.overview",
    heading,
    viewTabs(route, "overview", latest.thread),
    news.element,
    h("div.columns", strands, related, digest),
  );

  // The strands come first, so that all else is at least as new as their sequence number.
  async function load() {
    const answer = await listStrands(route.channel, route.id, signal);
    if (!isBig(answer.thread)) return;
    route.id = answer.thread.id;
    const [digest, others] = await Promise.all([
      getDigest(route.channel, route.id, digestQuery(route), signal),
      listRelated(route.channel, route.id, signal),
    ]);
    return { ...answer, digest, others };
  }

  function draw() {
    shown = latest;
    visit.noteShown(shown, true);
    remember(route, {});
    document.title = `${threadTitle(shown.thread)} · Newsloom`;
    fill(heading, threadHeading(desk, shown.thread));
    fill(strands, latestLine(shown.thread), strandChart(route, shown));
    fill(digest, digestList(route, shown.digest, shown.strands));
    drawRelated();
    news.offer("");
  }

  function drawRelated() {
    const rows = latest.others.related.map((thread) => briefRow(latest.others, thread));
    fill(related, rows.length && [h("h2", "Related threads"), h("ol", rows)]);
  }

  // A related thread's title may be killed too, so this page follows the whole channel.
  function matters(update) {
    if (!update) return true;
    const touched = [...update.threads.map(({ id }) => id), ...update.removed_threads];
    const isListed = latest.others.related.some(({ id }) => touched.includes(id));
    return touched.includes(route.id) || (isListed && update.kind !== "KIND_ARTICLE_ADDED");
  }

  async function refresh() {
    const fresh = await load().catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (!fresh) {
      closeStaleDialogs();
      return context.reload();
    }
    const { arrived, removed } = await between(shown, fresh);
    latest = fresh;
    if (removed || retitled(shown.thread, latest.thread)) closeStaleDialogs();
    if (!arrived) return holdingStill(element, draw);
    holdingStill(element, drawRelated);
    news.offer(arrived.length ? `↻ ${count(arrived.length, "new article")}` : "");
  }

  follow(context, { after: latest.sequence, history: latest.history }, refresh, matters);
  return { title: threadTitle(latest.thread), element, shown: draw };
}

function latestLine({ latest_title, latest_ms }) {
  return h(
    "p.latest",
    h("b", "Latest "),
    h("bdi", latest_title),
    " ",
    h("time.meta", when(latest_ms)),
  );
}
