"""The headlines are model-written."""

import random

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.updates_pb2 import ThreadUpdate

UNREST = "protesters troops crackdown opposition police clashes killed uprising curfew army"
TAKEOVER = "takeover bid offer shareholders board merger stake tender rejects buyout"
QUAKE = "earthquake tsunami damage reactor factories rescue power evacuation aftershock supply"
STOPPAGE = "earthquake factories halts production parts supply output plants shortage"
FOOTBALL = "football striker coach league goal match midfielder season penalty keeper"


def thread_on(script, names, words, reports, hours=0):
    thread, chance = script.next, random.Random(script.next)
    for number in range(reports):
        title = f"{chance.choice(names)} {' '.join(chance.sample(words.split(), 4))}"
        script.add(title, thread, hours + number / 10, apply=False)
    script.archive.apply(script.log)
    return thread


def related(wire, thread):
    answer = wire.publisher.list_related(api.ListRelatedRequest(thread=thread))
    return [other.id for other in answer.related]


def test_revolts_in_one_region_at_one_time_are_linked_unless_muted(wire, script):
    libya = thread_on(script, ["Libya", "Libya Arab League", "Libya Qatar"], UNREST, 35)
    gulf = ["Bahrain", "Bahrain Saudi", "Bahrain Arab"]
    bahrain = thread_on(script, gulf, UNREST, 30)
    thread_on(script, gulf, UNREST, 30, hours=2_000)
    assert (related(wire, libya), related(wire, bahrain)) == ([bahrain], [libya])
    muting = [{"id": bahrain, "muted": True}]
    script.update(kind=ThreadUpdate.KIND_COMMAND_APPLIED, threads=muting)
    assert related(wire, libya) == []


def test_an_offshoot_is_linked_but_not_all_news_from_one_country(wire, script):
    quake = thread_on(script, ["Japan"], QUAKE, 60)
    stoppage = thread_on(script, ["Toyota", "Toyota Japan"], STOPPAGE, 12)
    thread_on(script, ["Japan"], FOOTBALL, 12)
    assert related(wire, quake) == [stoppage]


def test_two_takeovers_are_not_linked_for_being_takeovers(wire, script):
    first = thread_on(script, ["Norvex"], TAKEOVER, 35)
    thread_on(script, ["Quillon"], TAKEOVER, 35)
    assert related(wire, first) == []
