"""What each release stored opens whole in today's code, and goes on from where it stopped."""

import json
import tarfile
from contextlib import closing
from itertools import count, islice
from pathlib import Path

import httpx
import numpy as np
import pytest

from newsloom.app.embedded.folder import DataFolder
from newsloom.client import Client
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.memory_pb2 import Held
from newsloom.domain.terms import TERM
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.state.sqlite import SqliteState
from newsloom.threader.partition import store_of
from newsloom.threader.recovery import PartitionState
from scripts.local.services import KINDS, Services
from tests.released import cluster_stores, history
from tests.released.surroundings import Api, Site, configured
from tests.support import wait_until

FORMATS = sorted(Path(__file__).parent.glob("format-*"))

# Worked out from the terms when asked for, so a later release may word them in its own way.
DERIVED = {"names", "genus", "differentia", "lead", "features"}

FOLLOW_UP = {
    "id": "follow-up",
    "published": "2025-03-16T17:10:00Z",
    "source": "Harbour Ledger",
    "title": "Eastry hospitals get patient records back after ransomware attack",
    "body": "The National Cyber Centre has restored the Medisys records system at St Odile's from "
    "backups, and ambulances are returning to the three Eastry hospitals. Health Minister Sunniva "
    "Roake said that no ransom was paid to the hackers.",
}
NAME, STEM = "Imke", "imk"  # format 1 stemmed the one to the other
NEW_ITEM = "<item><guid>post-4</guid><title>Lifeboat crew honoured</title></item>"

pytestmark = pytest.mark.parametrize("pinned", FORMATS, ids=lambda path: path.name)


def unpacked(archive, folder):
    """Gives what the release served."""
    with tarfile.open(archive) as files:
        for member in files:
            if member.isfile():
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(files.extractfile(member).read())
    return json.loads((folder / "served.json").read_bytes())


def test_a_data_folder_opens(pinned, embedded, tmp_path):
    released = unpacked(pinned / "embedded.tar.xz", tmp_path)
    with closing(Site()) as site:
        env = configured(tmp_path, site, hold_open_embargoes=False)
        newsloom = embedded(env=env).serving()
        api = Api(newsloom.http.base_url)
        everything_is_there(api, released)
        it_goes_on(api, site, released)
        cursors_resume(api, newsloom.grpc, released)
        the_webhook_resumes(api, site, released["webhook"])
        the_lattice_has_todays_terms(api)

        # Whatever the first opening migrated must open too.
        before = api.updates()
        assert newsloom.stop() == 0
        with closing(SqliteState(DataFolder(tmp_path / "newsloom-data").threader)) as store:
            the_window_has_todays_terms(store.claim("test"))
        assert Api(embedded(env=env).serving().http.base_url).updates() == before


def test_the_commands_read_an_old_index_and_leave_it_as_it_is(pinned, cli, tmp_path):
    unpacked(pinned / "embedded.tar.xz", tmp_path)
    index = DataFolder(tmp_path / "newsloom-data").lattice
    before = index.read_bytes()
    done = cli("chains", "--index", index, "--terms", NAME, "--min-length", 2)
    assert f"5 articles with {NAME}" in done.stdout and index.read_bytes() == before


def test_an_old_folder_is_exported_and_rethreaded_with_no_run_first(pinned, cli, tmp_path):
    unpacked(pinned / "embedded.tar.xz", tmp_path)
    data = tmp_path / "newsloom-data"

    def exported():
        lines = map(json.loads, cli("export", "--data", data).stdout.splitlines())
        return {each["key"]: (each["body"], each["editors_title"]) for each in lines}

    before = exported()
    assert "done" in cli("rethread", "--data", data).stderr
    assert exported() == before and any(title for _, title in before.values())


@pytest.mark.parametrize("kept", ["everything", "kafka-alone"])
def test_a_cluster_opens(pinned, kept, installation, kafka_address, redis_url, tmp_path, cli):
    """With Kafka alone, the threader and both replicas are rebuilt from the old log."""
    prefix, folder = installation.installation.prefix, tmp_path / "released"
    released = unpacked(pinned / "cluster.tar.xz", folder)
    kafka = json.loads((folder / "kafka.json").read_bytes())
    cluster_stores.load_kafka(kafka_address, prefix, kafka)
    if kept == "everything":
        redis = json.loads((folder / "redis.json").read_bytes())
        cluster_stores.load_redis(redis_url, prefix, redis)
    else:
        folder = tmp_path / "empty"
    with closing(Site()) as site:
        env = configured(tmp_path, site, hold_open_embargoes=False)
        with closing(Services(folder, installation, env)) as services:
            services.start(*KINDS)
            (publisher,) = services.of("publisher")
            api = Api(publisher.url)
            everything_is_there(api, released)
            it_goes_on(api, site, released)
            cursors_resume(api, publisher.address, released)
            # A webhook whose cursor is lost starts from the present.
            after = released["webhook" if kept == "everything" else "sequence"]
            the_webhook_resumes(api, site, after)
            waiting_input_is_threaded_once(api.on("backlog"), released["backlog"])
            the_lattice_has_todays_terms(api)
            cluster = Cluster(installation)
            store = store_of(cluster, cluster.partition_of(cluster.topics.analyzed, b"main"))
            the_window_has_todays_terms(store.load(store.head()[0]))
            assert cli("dead-letters", "list", env=services.env).stdout == released["dead_letters"]


@pytest.fixture
def installation(cluster_settings, kafka_address, redis_url):
    """With no topics, since the release's are to be loaded."""
    yield cluster_settings
    cluster_stores.remove(kafka_address, redis_url, cluster_settings.installation.prefix)


def facts(value, like):
    """Leaves out what is derived, and the fields that `like` lacks, which were added later."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {name: facts(value.get(name), like[name]) for name in like if name not in DERIVED}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return list(map(facts, value, like))
    return value


def everything_is_there(api, released):
    assert api.sequence() == released["sequence"]
    for channel, path, query, then in released["answers"]:
        now = api.on(channel).get(path, **query)
        if path == "lattice/browse":  # its concepts depend on the terms
            then = {"sequence": then["sequence"], "articles": then["articles"]}
        if path == "chains":
            chains_are_found(api.on(channel), now["chains"], then["chains"])
        else:
            assert facts(now, then) == facts(then, then), (channel, path, query)
    for edit, outcome in released["edits"]:
        assert facts(api.get(f"commands/{edit['id']}")["outcome"], outcome) == outcome
        if "merge" in edit:
            moved = api.call("GET", f"threads/{edit['merge']['absorbed']}")
            assert moved.status_code == 308
            assert moved.next_request.url == f"{api.base}threads/{edit['merge']['survivor']}"
    flood = api.get("lookup", article="sample-015")["found"][0]
    assert "Wexmoor" in " ".join(flood["thread"]["names"])
    assert flood["article"]["parents"][0]["genus"]
    nothing_shows(api, history.HIDDEN_WORDS)
    # Format 1 indexed no language, and kept no list of amendments.
    assert api.get("threads", order="top", since=0, language="en")["threads"]
    assert any(each["withdrawn"] for each in api.get("catch-up", after=0)["threads"])


def chains_are_found(api, now, then):
    """Which chains are best depends on the terms, but the old ones must still hold together."""
    assert bool(now) == bool(then)
    for chain in then[:3]:
        steps = [step["article"] for step in chain["steps"]]
        scored = api.get("chains/score", articles=[step["key"] for step in steps])["chain"]
        assert facts([step["article"] for step in scored["steps"]], steps) == steps
        assert scored["coherence"] > 0


def the_lattice_has_todays_terms(api):
    def ids(articles):
        return {article["id"] for article in articles}

    for words in NAME, '"patient records"':
        groups = api.get("search", q=words, per_thread=200)["groups"]
        searched = ids(one for group in groups for one in group["articles"])
        browsed = ids(api.get("lattice/browse", terms=words, profile="paper")["articles"])
        assert len(browsed) > 1 and searched - {"follow-up", "reprint"} <= browsed <= searched


def the_window_has_todays_terms(stored):
    window = PartitionState.of(stored).channels["main"]["window"].values()
    terms = [np.frombuffer(Held.FromString(held).analysis.terms, TERM)["id"] for held in window]
    name, stem = Analyzer().analyze([Article(body=f"a {NAME}, a {STEM}")]).terms["id"]
    assert any(name in own for own in terms) and not any(stem in own for own in terms)


def nothing_shows(api, words):
    served = [api.updates(), api.get("threads", limit=200), api.get("lattice/terms", top=1000)]
    for word in words:
        assert word not in json.dumps(served).lower()
        assert not api.get("search", q=word)["matches"]
        assert not api.get("lattice/browse", terms=word)["articles"]


def it_goes_on(api, site, released):
    sent_again_nothing_changes(api, released)
    new_articles_find_old_ones(api, released)
    old_threads_can_be_edited(api)
    the_gatherer_knows_of_editors_kills(api)
    held_articles_come_out(api)
    the_polled_feed_gives_only_what_is_new(api.on("local"), site, released["feed"])
    nothing_shows(api, ["quorvane", "vexholm"])


def sent_again_nothing_changes(api, released):
    reworded = history.KILLED | {"body": "Police are still looking for the Quorvane gang."}
    *repeats, refused = api.push("wire", *released["pushed"], reworded)
    assert {each["outcome"] for each in repeats} <= {"OUTCOME_DUPLICATE", "OUTCOME_OUTDATED"}
    assert refused["outcome"] == "OUTCOME_OUTDATED"
    # Until a cluster's gatherer has copied the editors' old kills, this is the threader's to drop.
    api.push("wire", history.SPIKED | {"body": "The Vexholm brewery is to close after all."})
    for edit, outcome in released["edits"]:
        if "rename" in edit:
            assert facts(api.edit(**edit), outcome) == outcome


def pushed(api, feed, article):
    """Gives it as it is served, and requires that it is the next update."""
    before = api.sequence()
    (receipt,) = api.push(feed, article)
    assert receipt["outcome"] == "OUTCOME_ACCEPTED"
    api.reach(before + 1)
    assert [update["key"] for update in api.updates(before)] == [receipt["key"]]
    return api.article(receipt["key"])


def new_articles_find_old_ones(api, released):
    sent = {article["id"]: article for article in released["pushed"]}
    old = api.article("sample-115")
    follow_up = pushed(api, "wire", FOLLOW_UP)
    assert api.sequence() == released["sequence"] + 1
    assert follow_up["thread"] == old["thread"]
    assert follow_up["parents"] and all(parent["genus"] for parent in follow_up["parents"])

    reprint = sent["sample-115"] | {"id": "reprint", "source": "Vale Observer", "url": ""}
    assert pushed(api, "other-wire", reprint)["copy_of"] == old["key"]

    for name in "sample-114", "sample-001":  # in the window, and long out of it
        old, body = api.article(name), f"{sent[name]['body']} Nobody else would comment."
        revised = pushed(api, "wire", sent[name] | {"body": body})
        assert (revised["key"], revised["thread"]) == (old["key"], old["thread"])
        assert (revised["body"], revised["revision"]) == (body, old["revision"] + 1)


def old_threads_can_be_edited(api):
    absorbed, survivor, killed = map(api.article, ["sample-011", "sample-113", "sample-005"])
    for command in [
        {"merge": {"absorbed": absorbed["thread"], "survivor": survivor["thread"]}},
        {"rename": {"thread": survivor["thread"], "title": "Hospitals and schools"}},
        {"kill": {"key": killed["key"]}},
    ]:
        assert api.edit(**command)["state"] == "STATE_APPLIED"
    merged = api.get(f"threads/{survivor['thread']}")
    assert merged["thread"]["title"] == "Hospitals and schools"
    assert absorbed["key"] in [article["key"] for article in merged["articles"]]
    assert api.article(killed["key"]) is None
    assert killed["key"] not in json.dumps(api.get(f"threads/{killed['thread']}"))

    # The release kept nothing to undo its own edits by, but a later undo restores its titles.
    assert "not in the history" in api.edit(undo={"command": "rename"})["rejection"]
    flood = api.article("sample-015")["thread"]
    api.edit(undo={"command": api.edit(rename={"thread": flood, "title": "Floods"})["id"]})
    assert api.get(f"threads/{flood}")["thread"]["title"] == "The Wexmoor flood"


def the_gatherer_knows_of_editors_kills(api):
    """One from before the upgrade, and one from just now."""
    versions = count(2)

    def is_refused(name):
        version = {"id": name, "version": str(next(versions)), "title": f"Vexholm, {name}"}
        return api.push("wire", version)[0]["outcome"] == "OUTCOME_OUTDATED"

    wait_until(lambda: is_refused("spiked") and is_refused("sample-005"))


def held_articles_come_out(api):
    # Today's settings let it go, so these words can only have come from the release's store.
    api.on("held").reach(1)
    assert api.on("held").article("open-embargo")["body"] == history.OPEN_EMBARGO["body"]

    assert api.article("embargoed") is None
    wait_until(lambda: api.feeds().get("wire", {}).get("held") == 1)
    lifted = history.EMBARGOED | {"version": "2", "embargo_until": "2025-03-16T17:00:00Z"}
    assert pushed(api, "wire", lifted)["body"] == lifted["body"]
    wait_until(lambda: not api.feeds()["wire"]["held"])

    assert api.article("withheld") is None
    restored = history.WITHHELD | {"version": "3"}
    assert pushed(api, "wire", restored)["body"] == restored["body"]


def the_polled_feed_gives_only_what_is_new(api, site, feed):
    """Corrected in the first poll, so that only the release's identities can tell that it is."""
    before, corrected = api.sequence(), api.article("post-1")
    site.feed = feed.replace("rotten", "worn").replace("</channel>", f"{NEW_ITEM}</channel>")
    new = wait_until(lambda: api.article("post-4"))
    assert [update["key"] for update in api.updates(before)] == [corrected["key"], new["key"]]
    assert api.article("post-1")["body"] == corrected["body"].replace("rotten", "worn")


def cursors_resume(api, grpc_address, released):
    """From before the upgrade, and from its very moment, across to what came after it."""
    for after in released["webhook"], released["sequence"]:
        numbers = list(range(after + 1, api.sequence() + 1))
        assert [update["sequence"] for update in api.updates(after)] == numbers
        with Client(grpc_address) as client, closing(client.follow(after=after)) as updates:
            assert [update.sequence for update in islice(updates, len(numbers))] == numbers
        headers = {"Accept": "text/event-stream", "Last-Event-ID": str(after)}
        with httpx.stream(
            "GET", f"{api.base}updates", headers=headers, trust_env=False, timeout=60
        ) as stream:
            events = (json.loads(line[5:]) for line in stream.iter_lines() if line[:5] == "data:")
            sent = islice((event for event in events if "kind" in event), len(numbers))
            assert [update["sequence"] for update in sent] == numbers


def the_webhook_resumes(api, site, after):
    numbers = list(range(after + 1, api.sequence() + 1))
    wait_until(lambda: site.delivered and site.delivered[-1]["sequence"] == numbers[-1])
    assert [update["sequence"] for update in site.delivered] == numbers


def waiting_input_is_threaded_once(api, backlog):
    api.reach(len(backlog))
    bodies = [api.article(update["key"])["body"] for update in api.updates()]
    assert bodies == [article["body"] for article in backlog]
