"""The commit order and the takeover, on real servers, with a crash at each step."""

from contextlib import ExitStack, closing

import pytest
from kafka import TopicPartition
from kafka.admin import ConfigResource

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ThreaderInput, ThreaderInputs
from newsloom.domain.errors import UserError
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.runtime.cluster import TRANSIENT
from newsloom.runtime.kafka import dead_letters, offsets
from newsloom.runtime.kafka.consumer import Message, Reader
from newsloom.runtime.kafka.producer import FencingProducer, Producer, Record
from newsloom.runtime.kafka.tail import entry_of
from newsloom.runtime.state.protocol import Conflict
from newsloom.threader import decode
from newsloom.threader.channel import Channel
from newsloom.threader.partition import Partition, store_of
from newsloom.threader.profile import Profile
from scripts.chaos import wire
from tests.support import wait_until

PROFILE = Profile.named("default", window=40)
ANALYZE = Analyzer().analyze


class Crash(BaseException):
    pass


def crash(*arguments):
    raise Crash


@pytest.fixture(scope="module")
def packs():
    items = [item for batch in wire.batches(1, 150) for item in batch if item.version == 1][:120]
    articles = [
        Article(
            key=item.id,
            channel="main",
            revision=1,
            title=item.title,
            body=item.body,
            published_ms=wire.START_MS + at * 60_000,
        )
        for at, item in enumerate(items)
    ]
    inputs = [ThreaderInput(analyzed=each) for each in ANALYZE(articles).messages()]
    return [inputs[start : start + 20] for start in range(0, len(inputs), 20)]


@pytest.fixture(scope="module")
def undisturbed(packs):
    channel = Channel("main", PROFILE, {})
    steps = [channel.process(pack, [offset] * len(pack)) for offset, pack in enumerate(packs)]
    return [entry for step in steps for entry in step.entries]


class Rig:
    def __init__(self, cluster, stack, packs):
        self.cluster, self.stack, self.packs = cluster, stack, packs
        self.number = cluster.partition_of(cluster.topics.analyzed, b"main")
        self.producer = stack.enter_context(closing(Producer(cluster)))

    def take_over(self, number=None):
        number = self.number if number is None else number
        partition = Partition(self.cluster, number, PROFILE, "127.0.0.1:1", self.producer, ANALYZE)
        return self.stack.enter_context(closing(partition))

    def record(self, offset, inputs):
        value = ThreaderInputs(inputs=inputs).SerializeToString()
        return Message(self.number, offset, b"main", value)

    def feed(self, partition, until=None):
        for offset in range(partition.resume(0), until or len(self.packs)):
            partition.process([self.record(offset, self.packs[offset])])

    def log(self):
        with closing(Reader(self.cluster, self.cluster.topics.events)) as reader:
            return [entry_of(message.key, message.value) for message in reader.drain()]

    def redis_keys(self, pattern="*"):
        return list(self.cluster.redis().scan_iter(self.cluster.key(pattern)))


@pytest.fixture
def rig(cluster, packs):
    with ExitStack() as stack:
        yield Rig(cluster, stack, packs)


@pytest.mark.parametrize("step", ["store", "publish", "commit the transaction", "forget"])
def test_a_crash_before_any_step_changes_nothing_in_the_log(rig, undisturbed, step):
    first = rig.take_over()
    rig.feed(first, until=3)
    send = first._log.send
    match step:
        case "store":
            first._store.commit = crash
        case "publish":
            first._log.send = crash
        case "commit the transaction":
            first._log._client.commit_transaction = crash
        case "forget":
            first._log.send = lambda records: crash(send(records))
    with pytest.raises(Crash):
        rig.feed(first)
    rig.feed(rig.take_over())
    assert rig.log() == undisturbed
    assert rig.redis_keys("*:pending") == []


def test_a_deposed_owner_is_stopped_by_redis(rig, undisturbed):
    old = rig.take_over()
    rig.feed(old, until=2)
    new = rig.take_over()
    with pytest.raises(Conflict):
        old.process([rig.record(2, rig.packs[5])])
    rig.feed(new)
    assert rig.log() == undisturbed


def test_an_owner_deposed_after_storing_is_stopped_by_kafka(rig, undisturbed):
    old = rig.take_over()
    rig.feed(old, until=2)
    send = old._log.send

    def frozen(records):
        rig.feed(rig.take_over())
        return send(records)

    old._log.send = frozen
    with pytest.raises(TRANSIENT):
        rig.feed(old)
    assert rig.log() == undisturbed


@pytest.mark.parametrize("damage", ["emptied", "behind", "one key lost"])
def test_redis_is_rebuilt_from_the_log_without_deciding_again(rig, undisturbed, damage):
    redis, first = rig.cluster.redis(), rig.take_over()
    rig.feed(first, until=2)
    backup = {key: redis.dump(key) for key in rig.redis_keys()}
    rig.feed(first, until=4)
    state = first._store.load(first._owner).tables
    redis.delete(*rig.redis_keys("*/window" if damage == "one key lost" else "*"))
    if damage == "behind":
        for key, dump in backup.items():
            redis.restore(key, 0, dump)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Channel, "process", crash)
        second = rig.take_over()
    assert second.resume(0) == 4
    assert second._store.load(second._owner).tables | {"log": {}} == state | {"log": {}}
    rig.feed(second)
    assert rig.log() == undisturbed


def test_redis_is_rebuilt_if_the_log_lost_its_end_though_it_is_as_long_again(rig, undisturbed):
    first, events = rig.take_over(), rig.cluster.topics.events
    rig.feed(first, until=2)
    kept = offsets.ends(rig.cluster, events)[rig.number]

    def lose(records):
        with closing(FencingProducer(rig.cluster, "roll")) as roll:
            roll.send_unseen(Record(events, b"roll", None, rig.number) for _ in records)
        return [kept + place for place in range(len(records))]

    first._log.send = lose
    rig.feed(first, until=3)
    second = rig.take_over()
    assert second.resume(0) == 2
    rig.feed(second)
    assert rig.log() == undisturbed


@pytest.fixture
def unverified_writes(cluster):
    """The broker takes a write that its coordinator knows nothing of, and so will never end."""
    name = "transaction.partition.verification.enable"

    def set_to(value):
        with cluster.admin() as admin:
            admin.alter_configs([ConfigResource("BROKER", "1", {name: value})])
            asked = [ConfigResource("BROKER", "1", [name])]
            wait_until(lambda: f"'value': '{value}'" in str(admin.describe_configs(asked)))

    set_to("false")
    yield
    set_to("true")


@pytest.mark.usefixtures("unverified_writes")
def test_a_transaction_that_kafka_left_hanging_is_ended_and_threaded_again(rig, undisturbed):
    first, events = rig.take_over(), rig.cluster.topics.events
    rig.feed(first, until=2)

    def hang(records):
        client = first._log._client
        client.begin_transaction()
        place = TopicPartition(events, rig.number)
        client._transaction_manager._partitions_in_transaction.add(place)
        return first._log._write(records)

    first._log.send = hang
    rig.feed(first, until=3)
    with closing(Reader(rig.cluster, events)) as reader:
        assert reader.committed_ends(30)[rig.number] < reader.ends()[rig.number]
    second = rig.take_over()
    assert second.resume(0) == 2
    rig.feed(second)
    assert rig.log() == undisturbed


def test_redis_holds_no_more_than_the_window_and_its_anchors(rig):
    rig.feed(rig.take_over())
    sizes = store_of(rig.cluster, rig.number).sizes()
    assert PROFILE.window <= sizes["main/window"] <= PROFILE.window + PROFILE.anchors
    assert 0 < sizes["main/threads"] <= sizes["main/window"]
    assert sizes["main/differentia"] > 0


def test_bad_inputs_are_set_aside_and_the_rest_is_threaded(rig, undisturbed, monkeypatch):
    thread = decode.thread

    def choking(channel, items):
        step = thread(channel, items)
        if any(item.input.analyzed.article.key == "chokes" for item in items):
            raise KeyError("words of the article")
        return step

    monkeypatch.setattr(decode, "thread", choking)
    chokes = ThreaderInput()
    chokes.CopyFrom(rig.packs[0][0])
    chokes.analyzed.article.key = "chokes"
    partition = rig.take_over()
    rig.feed(partition, until=1)
    mixed = [*rig.packs[1][:5], chokes, ThreaderInput(), *rig.packs[1][5:]]
    partition.process([rig.record(1, mixed)])
    rig.feed(partition)
    partition.process([Message(rig.number, 6, b"main", b"\xff\xff")])
    assert rig.log() == undisturbed
    choked, keyless, garbled = dead_letters.waiting(rig.cluster)
    assert choked.cause.startswith("KeyError in choking") and "words" not in choked.cause
    assert list(ThreaderInputs.FromString(choked.value).inputs) == [chokes]
    assert "no key" in keyless.cause
    assert garbled.value == b"\xff\xff"


def test_a_channel_is_never_threaded_on_another_partition(rig):
    rig.take_over((rig.number + 1) % 4).process([rig.record(0, rig.packs[0][:1])])
    assert rig.log() == []
    assert [each.key for each in dead_letters.waiting(rig.cluster)] == [b"main"]


def test_state_in_a_newer_format_is_refused(rig):
    rig.cluster.redis().hset(rig.cluster.key("threader", str(rig.number)), "format", 2)
    with pytest.raises(UserError, match="upgrade"):
        rig.take_over()


def test_articles_from_a_preprocessor_with_another_encoder_are_not_lost(rig, undisturbed, encoder):
    partition, analyze = rig.take_over(), Analyzer(encode=encoder.encode).analyze
    articles = [each.analyzed.article for each in rig.packs[0]]
    inputs = [ThreaderInput(analyzed=each) for each in analyze(articles).messages()]
    partition.process([rig.record(0, inputs)])
    assert rig.log() == undisturbed[: 2 * len(inputs)]
