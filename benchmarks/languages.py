"""Threading across languages: each encoder's quality and speed.

Set STOCK_PYTHON to an interpreter that has sentence-transformers, to compare with that library.
"""

import json
import os
import subprocess
import time
from collections import Counter, defaultdict
from statistics import fmean

import numpy as np

from newsloom.domain.signature import ENCODERS
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.multilingual import piece_table
from newsloom.preprocessor.multilingual.sentence_encoder import REPOSITORY, SentenceEncoder
from newsloom.threader.batch.run import thread_all
from newsloom.threader.fitting.scoring import score
from newsloom.threader.profile import Profile
from scripts.fitting import data

TIMED = 500  # texts of each kind
STOCK = """
import json, sys, time, torch
from sentence_transformers import SentenceTransformer
torch.set_num_threads(1)
model = SentenceTransformer(sys.argv[1], device="cpu")
for texts in json.load(sys.stdin):
    model.encode(texts[:32])
    start = time.process_time()
    model.encode(texts)
    print(len(texts) / (time.process_time() - start))
"""


def precision_of_smallest(labelled, threads, fewest):
    """B-cubed, over the articles of the ten smallest languages that have at least so many."""
    members, by_language = defaultdict(list), defaultdict(list)
    for article, label, thread in zip(labelled.articles, labelled.labels, threads, strict=True):
        if label.story:
            members[thread].append(label.within)
            by_language[article.language].append((label.within, thread))
    sizes = Counter({code: len(rows) for code, rows in by_language.items() if len(rows) >= fewest})
    rows = [row for code, _ in sizes.most_common()[-10:] for row in by_language[code]]
    shares = [fmean(bool(own & other) for other in members[thread]) for own, thread in rows]
    return f"{fmean(shares):.3f} of {len(rows)}"


def print_quality(name, encode, whole):
    batch = Analyzer(encode=encode).analyze(whole.articles)
    times = [article.published_ms for article in whole.articles]
    parts = {
        "fitted": [row for row, ms in enumerate(times) if ms < data.LANGUAGES_UNTIL_MS],
        "left out": [row for row, ms in enumerate(times) if ms >= data.LANGUAGES_UNTIL_MS],
        "whole": list(range(len(times))),
    }
    for part, rows in parts.items():
        labelled = whole.only(rows)
        threading = thread_all([batch.take(np.array(rows))], Profile.named(encoder=name))
        figures = score(threading, labelled.labels, "thread")
        shown = " ".join(f"{key} {figures[key]:.3f}" for key in ("f1", "precision", "arc_f1"))
        smallest = [precision_of_smallest(labelled, threading.thread, n) for n in (1, 10)]
        print(f"{name}, {part}: {shown}; ten smallest {smallest[0]}; of 10 or more {smallest[1]}")


def rate(encode, texts):
    encode(texts[:32])
    start = time.process_time()
    encode(texts)
    return len(texts) / (time.process_time() - start)


def print_speed(encoder, kinds):
    stock = [float("nan")] * len(kinds)
    if python := os.environ.get("STOCK_PYTHON"):
        given = json.dumps(list(kinds.values()))
        printed = subprocess.check_output([python, "-c", STOCK, REPOSITORY], input=given, text=True)
        stock = list(map(float, printed.split()))
    for (kind, texts), theirs in zip(kinds.items(), stock, strict=True):
        table, ours = rate(piece_table.encode, texts), rate(encoder.encode, texts)
        print(
            f"{kind}, a CPU second: table {table:,.0f}, encoder {ours:.0f}, "
            f"stock library {theirs:.0f}; {ours / theirs:.1f} times"
        )


def main():
    encoder, whole = SentenceEncoder(), data.labelled_set("languages-2022")
    for name, encode in zip(ENCODERS, (None, encoder.encode), strict=True):
        print_quality(name, encode, whole)
    kinds = {"headlines": data.labelled_set("headlines-2014"), "sentences": whole}
    texts = {kind: [one.title for one in found.articles] for kind, found in kinds.items()}
    print_speed(encoder, {kind: every[:: len(every) // TIMED] for kind, every in texts.items()})


if __name__ == "__main__":
    main()
