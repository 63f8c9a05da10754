"""How well strands match editors' angles, and how steady they are as a thread grows.

python -m scripts.strand_quality [FOLDER...]

Each folder is a labelled set whose labels have slugs. In `ukraine-crisis-airplane`, the third word
is the angle. A big story has far more angles than it may have strands, so each thread's dozen chief
ones are also scored alone. The default sets were left out of all choosing.
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._publishing.archive import threaded_start
from newsloom.publisher.archive import Archive
from newsloom.publisher.overview.clustering import LEAST_REPORTS, MOST_STRANDS, divide
from newsloom.publisher.overview.table import table_of
from newsloom.publisher.overview.vocabulary import Vocabulary
from scripts.fitting.data import DATA

TEST_SETS = [DATA / "labelled" / name for name in ("wire-2013", "wire-2014")]
LEAST_LABELLED = 10  # reports of a thread


def big_threads(folder):
    """Each one's table of reports, with each report's angle or None."""
    with gzip.open(folder / "labels.jsonl.gz") as lines:
        slugs = {row["id"]: row.get("slug", "").split("-") for row in map(json.loads, lines)}
    with TemporaryDirectory() as scratch, closing(Archive(Path(scratch))) as archive:
        archive.apply(threaded_start(folder / "articles.jsonl.gz", len(slugs)))
        with archive.read("main") as snapshot:
            found = snapshot.table("id", "threads WHERE reports >= ?", LEAST_REPORTS)
            for thread in snapshot.threads(one for (one,) in found).values():
                table = table_of(snapshot, thread)
                reports = table.take(table.reports)
                records = snapshot.records(ids := reports.ids.tolist())
                words = [slugs[records[one].article.id] for one in ids]
                if not thread.is_routine:
                    yield reports, [slug[2] if len(slug) > 2 else None for slug in words]


def strands_of(terms):
    """Each report's, named as its id is."""
    division = divide(Vocabulary(terms))
    return division.reviews[-1].seeds[division.strands]


def b_cubed(angles, groups):
    """Precision and recall for each report that has an angle."""
    pairs = [(angle, group) for angle, group in zip(angles, groups, strict=True) if angle]
    both, of_angle, of_group = Counter(pairs), *map(Counter, zip(*pairs, strict=True))
    return [(both[pair] / of_group[pair[1]], both[pair] / of_angle[pair[0]]) for pair in pairs]


def steadiness(terms, strands):
    """For each change that leads to the whole thread, whether each report kept its strand."""
    size = len(terms)
    for change, earlier in (("a tenth more", size * 10 // 11), ("doubling", size // 2)):
        if earlier >= LEAST_REPORTS:
            yield change, strands_of(terms[:earlier]) == strands[:earlier]
    if size > LEAST_REPORTS:
        for killed in range(size // 10, size, size // 5):
            rest = np.arange(size) != killed
            yield "a kill", strands_of(terms[rest]) == strands[rest]


def show(name, threads):
    scores, kept, counts = defaultdict(list), defaultdict(list), []
    for reports, angles in threads:
        strands = strands_of(reports.terms)
        counts.append(len(set(strands)))
        for change, same in steadiness(reports.terms, strands):
            kept[change].extend(same)
        if sum(map(bool, angles)) >= LEAST_LABELLED:
            chief = dict(Counter(filter(None, angles)).most_common(MOST_STRANDS))
            places = np.argsort(np.argsort(reports.published, kind="stable"))
            by_time = places * counts[-1] // len(places)
            for way, groups in {
                "strands": strands,
                "by time": by_time,
                "undivided": 0 * places,
            }.items():
                scores["every angle", way] += b_cubed(angles, groups)
                scores["chief angles", way] += b_cubed(
                    [one in chief and one for one in angles], groups
                )
    print(f"{name}: {len(counts)} threads, of {np.mean(counts):.1f} strands each")
    for (labels, way), each in sorted(scores.items()):
        precision, recall = np.mean(each, axis=0)
        f1 = 2 * precision * recall / (precision + recall)
        print(
            f"  {labels:14}{way:12}F1 {f1:.3f}, precision {precision:.3f}, on {len(each):,} reports"
        )
    for change, same in sorted(kept.items()):
        print(f"  {np.mean(same):.1%} keep their strand through {change}")


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:] or TEST_SETS):
        show(folder.name, big_threads(folder))
