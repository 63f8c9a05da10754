import re

from playwright.sync_api import expect

from tests.publisher.viewer.stories import article

FIRE = "A fire closed the Garrow harbour tunnel in Saltby, and police evacuated drivers."


def fire(name, ending, minutes, news="", **fields):
    title = f"Garrow harbour tunnel fire in Saltby {ending}"
    return article(name, title, minutes, body=f"{FIRE} {news}", **fields)


def test_a_thread_is_caught_up_from_where_it_was_read(page, newsroom, channel):
    first = article("z", "Fire closes Garrow harbour tunnel in Saltby", body=FIRE)
    newsroom.push(channel, [first, fire("a", "halts traffic", 60, "Queues reached the ring road.")])
    page.goto(f"/#/{channel}/thread/1")
    expect(page.locator(".thread h1")).to_be_visible()
    page.goto(f"/#/{channel}")
    expect(page.locator(".thread-row")).to_be_visible()
    lorries, arrest = "Crews found 12 burnt lorries.", "Detectives arrested a welder, Anton Reeve."
    newsroom.push(channel, [fire("b", "wrecks 12 lorries", 70, lorries)])
    newsroom.push(channel, [late := fire("c", "leads to arrest of welder", 58, arrest)])

    # Neither the graph, which is read first, nor drawing the tab twice loses what was missed.
    page.goto(f"/#/{channel}/thread/1")
    page.get_by_role("link", name="Catch me up").click()
    expect(page.locator(".steps .quote")).to_have_text([arrest, lorries])
    page.reload()
    expect(page.locator(".steps .headline").first).to_have_text(late["title"])
    expect(page.locator(".steps li")).to_have_count(2)
    page.get_by_role("button", name="Mark as read").click()
    expect(page.get_by_text("Nothing new since you last read it")).to_be_visible()

    newsroom.send(
        channel, [fire("a", "halts trains", 60, "Queues reached the station.", version="2")]
    )
    expect(page.locator(".steps li")).to_have_text([re.compile("halts trains.*Corrected")])
    page.get_by_role("link", name="The start").click()
    expect(page.locator(".steps li")).to_have_count(4)


def test_the_channel_is_caught_up_with_followed_threads_first(page, newsroom, channel):
    newsroom.push(channel, [fire("a", "halts traffic", 0)])
    page.goto(f"/#/{channel}")
    page.locator(".brief-row .headline").click()
    page.get_by_role("button", name="Follow").click()
    page.get_by_role("link", name="Catch up", exact=True).click()
    expect(page.get_by_text("You are up to date")).to_be_visible()

    quake = "Earthquake in Valdoria {}"
    newsroom.push(
        channel,
        [
            fire("b", "wrecks 12 lorries", 10, "Crews found 12 burnt lorries."),
            article("q1", quake.format("kills 40 people as hospital falls"), 11),
            article("q2", quake.format("kills 55 people, troops sent"), 12),
            article("o", "Otters return to the river Lathe", 13),
        ],
    )
    page.reload()
    threads = page.locator(".result")
    expect(threads).to_have_text([re.compile(each) for each in ("Followed", "Valdoria", "Otters")])
    expect(threads.first.locator(".steps li")).to_have_count(1)

    page.locator(".result h2").get_by_text("Otters").click()
    page.get_by_role("button", name="Mark as read").click()
    page.get_by_role("link", name="Catch up", exact=True).click()
    expect(threads).to_have_count(2)
    newsroom.command(channel, kill={"key": newsroom.article(channel, "a")["key"]})
    expect(threads.first).to_contain_text("1 article was killed or withheld")
    expect(page.locator("main")).not_to_contain_text("halts traffic")
    page.get_by_role("button", name="Mark all as read").click()
    expect(page.get_by_text("You are up to date")).to_be_visible()
