"""Where an article came from, and what came next."""

from newsloom.contracts.publisher_pb2 import LookupRequest, LookupResponse
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import bare_url, facet
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.queries.articles import views_by_key
from newsloom.publisher.queries.summaries import summary
from newsloom.runtime.errors import NotFound

MAX_FOUND = 20

_NAMED = "id IN (SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT ?)"
_ANCESTORS = """id IN (
    WITH RECURSIVE line(id) AS (
        VALUES (?) UNION SELECT parent FROM arcs, line WHERE child = line.id
    )
    SELECT id FROM line JOIN articles USING (id) ORDER BY published, id LIMIT 1
)"""


def lookup(snapshot: Snapshot, request: LookupRequest) -> LookupResponse:
    name = request.article.strip()
    if not name:
        raise UserError("give an article's key, id or URL")
    either = f"{facet('id', name)} OR {facet('url', bare_url(name))}"
    rows = snapshot.articles_keyed([name]) or snapshot.articles_where(_NAMED, either, MAX_FOUND)
    if not rows:
        raise NotFound(f"no article has the key, id or URL {name!r}")
    return LookupResponse(
        channel=snapshot.head.channel,
        sequence=snapshot.head.sequence,
        history=snapshot.history,
        found=[_surroundings(snapshot, row) for row in rows],
    )


def _surroundings(snapshot: Snapshot, row: ArticleRow) -> LookupResponse.Found:
    (original,) = snapshot.articles_keyed([row.copy_of]) or [row]
    parents = snapshot.articles_where(
        "id IN (SELECT parent FROM arcs WHERE child = ?)", original.id
    )
    children = snapshot.articles_where(
        "id IN (SELECT child FROM arcs WHERE parent = ?) AND copy_of != ?",
        original.id,
        original.key,
    )
    (origin,) = snapshot.articles_where(_ANCESTORS, original.id)
    views = views_by_key(snapshot, [*parents, *children, origin])
    return LookupResponse.Found(
        article=views_by_key(snapshot, [row], bodies=True)[row.key],
        thread=summary(snapshot, snapshot.thread(row.thread)),
        came_from=[views[parent.key] for parent in parents],
        came_next=[views[child.key] for child in children],
        origin=views[origin.key],
    )
