// The outline and the full story, as reading lists.
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { go, withOptions } from "../core/route.js";
import { byline, headline, labelled } from "../parts/article.js";
import { empty } from "../parts/states.js";
import { headlineButton } from "./choice.js";

export function readingView(desk) {
  const element = h("div");
  const isOutline = desk.name === "outline";

  function draw(story) {
    const { outline, full_story, main_stream } = story.features;
    const keys = isOutline ? outline : full_story;
    const { options } = desk.route;
    const start = options.start || keys[0] || main_stream[0];
    const end = options.end || keys.at(-1) || main_stream.at(-1);
    const pick = (label, option, chosen) =>
      endPicker(story, label, chosen, (key) =>
        go(withOptions(desk.route, { start, end, [option]: key, page: "" })),
      );
    const steps = keys.flatMap((key, index) =>
      story.byKey.has(key) ? step(desk, story.byKey.get(key), keys[index - 1]) : [],
    );
    const widen =
      story.isPath &&
      (options.start || options.end) &&
      h("a", { href: withOptions(desk.route, { start: "", end: "", page: "" }) }, "First to last");
    const way = isOutline ? "shortest" : "longest";
    fill(
      element,
      h("div.filters.ends", pick("From", "start", start), pick("To", "end", end), widen),
      keys.length
        ? [
            h("p.note", `The ${way} way between the two: ${count(keys.length, "article")}.`),
            h("ol.steps", steps),
          ]
        : empty(
            "No path joins these two",
            "The second must follow from the first. Choose another end.",
          ),
    );
  }

  return { element, draw };
}

function endPicker(story, label, chosen, pick) {
  const options = story.articles
    .filter((article) => !article.copy_of)
    .map((one) =>
      h("option", { value: one.key, selected: one.key === chosen }, headline(one).slice(0, 100)),
    );
  if (!story.byKey.has(chosen)) {
    options.unshift(h("option", { value: chosen, selected: true }, "An article not on this page"));
  }
  return h(
    "label.field",
    label,
    h("select", { onchange: ({ target }) => pick(target.value) }, options),
  );
}

function step(desk, article, previous) {
  return h(
    "li",
    { "data-key": article.key },
    headlineButton(desk, article),
    byline(article),
    article.title && h("p.lead", { dir: "auto" }, article.lead),
    labelled("Shares", article.parents.find(({ key }) => key === previous)?.genus ?? []),
    labelled("New", article.differentia, article.topicWords),
  );
}
