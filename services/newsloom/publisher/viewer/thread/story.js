/** A snapshot of a thread, indexed for the views. */
export class Story {
  constructor({ sequence, history, clock_ms, thread, articles, features }) {
    Object.assign(this, { sequence, history, clock_ms, thread, articles, features });
    this.byKey = new Map(articles.map((article) => [article.key, article]));
    const starts = new Set(features.index_nodes);
    const joins = new Set(features.reference_nodes);
    articles.forEach((article, index) => {
      article.topicWords = features.nodes[index].topic_words;
      article.isIndex = starts.has(article.key);
      article.isReference = joins.has(article.key);
      article.parents = article.parents.filter(({ key }) => this.byKey.has(key));
      article.children = [];
      article.copies = [];
    });
    for (const article of articles) {
      this.byKey.get(article.copy_of)?.copies.push(article);
      if (article.copy_of) continue;
      for (const { key } of article.parents) this.byKey.get(key).children.push(article);
    }
  }

  /** Whether all that `earlier` showed still stands, so that redrawing can wait for the reader. */
  onlyAddsTo(earlier) {
    const [now, then] = [this.thread, earlier.thread];
    return (
      now.id === then.id &&
      now.muted === then.muted &&
      (now.title === then.title || !(now.renamed || then.renamed)) &&
      earlier.articles.every(({ key, revision }) => this.byKey.get(key)?.revision === revision)
    );
  }

  /** Whether the thread, an article or an editor's title that `earlier` showed has gone. */
  dropsFrom(earlier) {
    return (
      earlier.thread.id !== this.thread.id ||
      (earlier.thread.renamed && earlier.thread.title !== this.thread.title) ||
      earlier.articles.some(({ key }) => !this.byKey.has(key))
    );
  }

  /** An article and all that follows from it. */
  branchFrom(article) {
    const branch = new Set([article]);
    for (const member of branch) for (const child of member.children) branch.add(child);
    return branch;
  }
}
