/** Whether the thread, or an editor's title for it, has gone between two of its summaries. */
export function retitled(then, now) {
  return then.id !== now.id || (then.renamed && then.title !== now.title);
}

/** A snapshot of a thread or of a part of it, indexed for the views. */
export class Story {
  constructor(snapshot) {
    const { thread, articles, features } = Object.assign(this, snapshot);
    this.isWhole = articles.length === thread.articles;
    this.reports = articles.filter(({ copy_of }) => !copy_of).length;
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

  /** Whether an article or an editor's title that `earlier` showed has gone. */
  dropsFrom(earlier) {
    const hasGone = ({ key }) => !this.byKey.has(key);
    return (
      retitled(earlier.thread, this.thread) || (this.isWhole && earlier.articles.some(hasGone))
    );
  }

  /** An article and all that follows from it. */
  branchFrom(article) {
    const branch = new Set([article]);
    for (const member of branch) for (const child of member.children) branch.add(child);
    return branch;
  }
}
