"""SIGHUP to `newsloom run`."""

import json
import signal
from datetime import UTC, datetime, timedelta

from tests.publisher.receiver import SECRET, receiving
from tests.support import wait_until


def settings(feed, folder, receiver, more=""):
    return f"""
[gatherer]
settle = 0.05
[[gatherer.feeds]]
name = "{feed}"
path = "{folder}"
{more}
[[publisher.webhooks]]
name = "desk"
url = "{receiver.url}"
secret = "{SECRET}"
"""


def drop(folder, name, **fields):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps({"id": name, "title": name} | fields))


def heard(receiver, title):
    return any(title.encode() in body for _, body in receiver.taken)


def test_feeds_and_webhooks_are_added_changed_and_removed(embedded, tmp_path):
    running, path = embedded().serving(), tmp_path / "newsloom.toml"
    one, other = tmp_path / "one", tmp_path / "other"

    def reload(text):
        def answers():
            return [entry for entry in running.log() if entry["message"].endswith("reloaded")]

        before = len(answers())
        path.write_text(text)
        running.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: answers()[before:], 60)[0]

    with receiving() as first, receiving() as second:
        drop(one, "Alpaca")
        drop(one, "Bison", embargoed=True)
        assert reload(settings("one", one, first))["message"] == "settings reloaded"
        wait_until(lambda: heard(first, "Alpaca"), 240)

        assert "not valid TOML" in reload("[gatherer")["cause"]
        due = datetime.now(UTC) + timedelta(seconds=4)
        running.post("articles?feed=one", {"title": "Coyote", "embargo_until": due.isoformat()})
        assert not heard(first, "Bison")
        reload(settings("one", one, first, "hold_open_embargoes = false"))
        wait_until(lambda: heard(first, "Bison"), 30)

        drop(other, "Dingo")
        reload(settings("other", other, second))
        wait_until(lambda: heard(second, "Dingo"), 30)
        drop(one, "Eland")
        drop(other, "Ferret")
        wait_until(lambda: heard(second, "Ferret") and "Coyote" in str(running.articles()), 30)
        assert "Eland" not in running.articles()
        assert not heard(first, "Dingo") and not heard(second, "Alpaca")
    assert running.stop() == 0
