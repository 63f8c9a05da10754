// Keeping killed and corrected text off pages whose parts arrive at different times.
import { amendsShown, follow, pause } from "../core/live.js";

const LAG_MS = 500;

/**
 * Any withdrawal starts the page again: its words may be in the diagram, or in an answer that is
 * still on its way. Gives a function that asks until the answer has no text revised meanwhile.
 */
export function watchAmendments(context, after, history) {
  const revised = new Map();
  follow(context, { after, history }, context.reload, (update) => {
    if (update?.kind === "KIND_ARTICLE_REVISED") revised.set(update.key, update.sequence);
    if (update?.kind !== "KIND_ARTICLE_WITHDRAWN") return !update || amendsShown(update);
    // A lattice that lags may be slow to give the fresh page.
    for (const row of document.querySelectorAll(`main [data-key="${CSS.escape(update.key)}"]`)) {
      (row.closest(".chain") ?? row).remove();
    }
    return true;
  });
  return async function current(ask, chainsOf) {
    const answer = await ask();
    const steps = chainsOf(answer).flatMap((chain) => chain.steps);
    const stale = steps.some(({ article }) => revised.get(article.key) > answer.sequence);
    return stale ? pause(LAG_MS).then(() => current(ask, chainsOf)) : answer;
  };
}
