// What a thread's address leads to now, since threads merge and articles move.
import { getArticle } from "../core/api.js";
import { remember } from "../core/route.js";

/** The thread that holds the article now, or undefined if it is no longer published. */
export function threadHolding({ route, signal }, key) {
  return getArticle(route.channel, key, signal).then(
    ({ thread }) => String(thread),
    (error) => {
      if (error.status !== 404) throw error;
    },
  );
}

/** Points the address at the thread of the article that it names, and drops ends left behind. */
export async function followArticle(context) {
  const { route } = context;
  const { article, start, end } = route.options;
  const [chosen, first, last] = await Promise.all(
    [article, start, end].map((key) => key && threadHolding(context, key)),
  );
  route.id = chosen || first || last || route.id;
  remember(route, { start: first === route.id && start, end: last === route.id && end });
}
