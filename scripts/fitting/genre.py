"""Fit the genre weights, after the word table. `make fit-words` runs this.

Most labels are weak ones: the slugs of standing columns, openings that a wire uses week after week,
and model-written patterns for the usual forms. The classifier carries these over to wordings that
no pattern names. Headlines that it found hard have verdicts of their own, which count for more.
"""

import re
from collections import Counter, defaultdict

import numpy as np
from scipy import optimize, sparse, special

from newsloom.domain.jit import compiled_in_place
from newsloom.domain.terms import IN_TITLE, NUMBER, TABLE, TITLE_CASE
from newsloom.domain.times import DAY_MS
from newsloom.domain.word_table import word_table
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.kernel.score import genre
from newsloom.threader.kernel.state.layout import MOST_GENRE_FEATURES
from scripts.fitting import data, slugs, verdicts

PERIOD = (
    r"(?:(?:first|second|third|fourth|\d\w\w)[- ](?:quarter|qtr)|q[1-4]|fiscal|full[- ]year|annual)"
)
ROUTINE_TITLE = re.compile(
    rf"""^(?:reg\ ?-|table\b|diary|brief\b|text\ ?-|research\ (?:alert|and\ markets)|new\ issue)
    | ^(?:preview:.*\bat\b|precious|forex|treasuries|metals|grains|vegoils|livestock|euro\ govt)
    | (?-i:^[A-Z.&/ ]*(?:STOCKS|MARKETS|FX|DEBT|PRESS|SNAPSHOT|STXNEWS|BONDS)[A-Z ]*[-:].*[a-z])
    | press\ digest | factors\ to\ watch | calendar | week\ ahead | test\ (?:release|message)
    | net\ asset\ value | form\ (?:8\.\d|10-[kq]|20-f) | (?:parent|group)\ (?:results|forecast)
    | ^(?:fitch|moody's|a\.m\.\ best|s&p;?)\ ?:?\ ?(?:affirms|rates|assigns|withdraws|expects\ to)
    | \b(?:announces|reports|releases|to\ (?:report|announce|release|host)|schedules)\b.*
      {PERIOD}.*\b(?:results|earnings|call)
    | \b(?:declares|announces|sets|approves)\b.*\b(?:dividends?|distributions?|payout)\b
    | \bto\ (?:present|participate|speak|webcast|exhibit|showcase)\b | conference\ call | webcast
    | \b(?:class\ action|investigation)\b.*\b(?:llp|on\ behalf|shareholders\ of)\b
    | \b(?:llp|law\ offices?|law\ firm|p\.c\.)\b.*\b(?:class\ action|investigat)
    | \b(?:market|industry)\ (?:report|forecast|outlook|analysis)\b.*\b20\d\d
    | (?:opening|closing)\ bell | trade\ alerts? | \b(?:standings|scores|scoreboard)$
    | (?-i:\ Results\b.*\ 20\d\d$) | team\ ?report | playerwatch | notebook$
    | ^\D+\ \d+,\ \D+\ \d+(?:\ ?\(\w+\))?$ | \bmoney\ market\ (?!fund) | \bpostings\b
    | \b(?:shares|stocks|futures|index)\ (?:provisionally\ )?(?:close|end|open)[sd]?\b
    | \b(?:to\ sell|sells|auction)\b.*\bbills\b | \bmedia\ advisory\b | \bdaily\ feature\b
    | \b(?:customer|system|day|overnight)\ repurchase | \b(?:add|drain|supply)s?\b.*\breserves\b
    | \bdiscount\ (?:window\ )?borrowings | \bfree\ reserves | \bmoney\ markets\b | \bdatabase$
    | (?-i:(?:QTR|YEAR|MTHS|HALF)\b.*\b(?:NET|LOSS)$|\ QTR$|SETS\ (?:QUARTERLY|QTLY)|QTLY\ DIV)
    """,
    re.IGNORECASE | re.VERBOSE,
)
ROUTINE_BODY = re.compile(
    r"\s*(?:oper |qtly |mthly )?(?:shr|div|net|revs)\b.{0,60}\bvs\b", re.I | re.S
)
# Of a column with no slug or label to mark it, so that it is not taught as news.
MARKET_REPORT = re.compile(
    r"""\b(?:stocks?|shares|futures|index|wall\ st(?:reet)?|ftse|nikkei|tsx|dax|dollar|euro|yen|
    sterling|gold|brent|bonds|bunds|gilts|treasuries|prices|market)\b.*
    \b(?:clos|end|open|higher|lower|steady|mixed|flat|firm|eas|edge|dip|slip|ris|fall|gain|rall)""",
    re.IGNORECASE | re.VERBOSE,
)
OPENING_TERMS, STANDING_USES, STANDING_WEEKS = 3, 14, 6
RIDGE, DROPOUT = 0.3, 0.3
# The weight of a verdict; and of a press release that no pattern names, as many are templates too.
JUDGED, UNNAMED_RELEASE = 10, 0.1


@compiled_in_place
def _list(table, traits, terms, bounds, features, counts):
    for row in range(len(counts)):
        own = terms[bounds[row] : bounds[row + 1]]
        counts[row] = genre.list_features(table, traits[row], own, features[row])


def features_of(batch):
    features = np.zeros((len(batch), MOST_GENRE_FEATURES), np.int32)
    counts = np.zeros(len(batch), np.int64)
    _list(word_table(), batch.traits, batch.terms, batch.bounds, features, counts)
    columns = features[np.arange(MOST_GENRE_FEATURES) < counts[:, None]]
    bounds = np.concatenate([[0], np.cumsum(counts)])
    return sparse.csr_matrix(
        (np.ones(len(columns)), columns, bounds), (len(batch), 1 << genre.BITS)
    )


def has_standing_opening(batch):
    """For each article: whether many headlines, over many weeks, begin with the same terms."""
    openings, weeks = [], defaultdict(set)
    for row, article in enumerate(batch.articles):
        terms = batch.terms_of(row)[: 2 * OPENING_TERMS]
        opening = terms["id"][terms["flags"] & (IN_TITLE | NUMBER) == IN_TITLE][:OPENING_TERMS]
        openings.append(opening.tobytes() if len(opening) == OPENING_TERMS else row)
        weeks[openings[-1]].add(article.published_ms // (7 * DAY_MS))
    uses = Counter(openings)
    return [uses[one] >= STANDING_USES and len(weeks[one]) >= STANDING_WEEKS for one in openings]


def by_slug(article, slug):
    """Whether it is routine, sport and a press release; NaN if not known."""
    words = slugs.words_of(slug)
    sport = bool(words) and words[0] in slugs.SPORTS
    if ROUTINE_TITLE.search(article.title):
        return 1, sport if words else np.nan, 0
    if not words:
        return np.nan, np.nan, 0
    return (words[0] in slugs.COLUMNS if not slugs.VAGUE & set(words) else np.nan), sport, 0


def by_pattern(article, form, is_standing, wire):
    if wire == "politics-2019":
        return 0, 0, 0
    routine = is_standing or ROUTINE_TITLE.search(article.title) or ROUTINE_BODY.match(article.body)
    # That wire's editors gave a category to news, and none to its market reports.
    if wire == "reuters-1987":
        unfiled = not article.categories and article.body and not article.title.endswith("SAYS")
        return bool(routine or unfiled or (form & TABLE and article.body)), 0, np.nan
    # On this wire only press releases have their headlines in title case.
    release = np.nan if routine else bool(form & TITLE_CASE)
    return 1 if routine else np.nan if MARKET_REPORT.search(article.title) else 0, np.nan, release


def regress(features, answers, shares):
    known = np.flatnonzero(~np.isnan(answers))
    features, answers, shares = features[known], answers[known], shares[known]

    def loss(weights):
        odds = features @ weights
        value = shares @ (np.logaddexp(0, odds) - answers * odds) + RIDGE * weights @ weights
        return value, features.T @ (shares * (special.expit(odds) - answers)) + 2 * RIDGE * weights

    start = np.zeros(features.shape[1])
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x


def weakly_labelled():
    """The articles, their features, and for each whether it is routine, sport and a release."""
    analyzer = Analyzer()
    wire, names = data.slugged_wire(data.WORD_MONTHS)
    rows = data.first_uses(wire)
    articles = [wire[row] for row in rows]
    features = [features_of(analyzer.analyze(articles))]
    answers = [by_slug(wire[row], names[row]) for row in rows]
    for name in data.WIRES:
        wire = data.wire(name)
        batch = analyzer.analyze([wire[row] for row in data.first_uses(wire)])
        articles += batch.articles
        features.append(features_of(batch))
        forms = batch.traits["form"].tolist()
        answers += [
            by_pattern(*each, name)
            for each in zip(batch.articles, forms, has_standing_opening(batch), strict=True)
        ]
    return articles, sparse.vstack(features, "csr"), np.array(answers, float)


def main():
    articles, features, answers = weakly_labelled()
    shares, judged = np.ones_like(answers), np.array(verdicts.routine_of(articles), float)
    shares[answers[:, genre.RELEASE] == 1, genre.ROUTINE] = UNNAMED_RELEASE
    rows = np.flatnonzero(~np.isnan(judged))
    answers[rows, genre.ROUTINE], shares[rows, genre.ROUTINE] = judged[rows], JUDGED
    # Some features are hidden, or the classifier would lean on one wire's labels, such as "REG".
    features.data *= np.random.default_rng(0).random(len(features.data)) > DROPOUT
    features.eliminate_zeros()
    columns = zip(answers.T, shares.T, strict=True)
    weights = np.stack([regress(features, *column) for column in columns], 1)
    np.save(genre.WEIGHTS_FILE, np.rint(weights / genre.WEIGHT_UNIT).clip(-127, 127).astype("i1"))
    print(f"wrote {genre.WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
