"""A back-fill from the command line and over HTTP, into a channel that is running."""

import subprocess
from datetime import UTC, datetime

from newsloom.sample import ARTICLES
from tests.support import NEWSLOOM, wait_until


def test_old_articles_stay_under_retention_and_raise_no_alert(embedded):
    running = embedded(env={"NEWSLOOM_ARCHIVE_RETENTION_DAYS": "30"}).serving()
    watch = {"name": "strikes", "query": "strike", "notify": "article"}
    running.http.post("/v1/watches", json=watch).raise_for_status()
    now = {"published": datetime.now(UTC).isoformat()}
    running.post(
        "articles", [now | {"id": f"n{n}", "title": f"Ferry {n} sails"} for n in range(40)]
    )

    replay = [*NEWSLOOM, "replay", "--backfill", "--to", running.grpc, ARTICLES]
    subprocess.run(replay, check=True)
    running.post("articles?backfill=true", [now | {"id": "quiet", "title": "Bakers strike"}])
    running.post("articles", [now | {"id": "loud", "title": "Pilots vote for a strike"}])

    def alerted():
        alerts = running.http.get("/v1/watches/strikes/alerts?after=0").json()["alerts"]
        return [alert["article"]["id"] for alert in alerts]

    assert wait_until(alerted, 20) == ["loud"]
    assert len(running.articles()) == 40 + 115 + 2
