"""What makes a watch valid, and how it is shown."""

import base64
import secrets

from yarl import URL

from newsloom.contracts.watches_pb2 import UpdateWatchRequest, Watch
from newsloom.domain.errors import UserError
from newsloom.publisher.archive.folder import DEFAULT_CHANNEL
from newsloom.publisher.matching.parser import parse_query
from newsloom.publisher.search.results import EVERY_CHANNEL, MAX_CHANNELS
from newsloom.publisher.settings import SHORTEST_SECRET, signing_key

NEW_THREAD, DEVELOPMENT, ARTICLE = NOTIFY = ("new_thread", "development", "article")
SLACK = "slack"
DESTINATIONS = ("webhook", SLACK)
LONGEST_NAME = 100
LONGEST_URL = 2_000
LONGEST_SECRET = 64  # bytes, as Standard Webhooks asks


def completed(asked: Watch) -> Watch:
    """With its defaults filled in, unless it is refused."""
    watch = Watch()
    watch.CopyFrom(asked)
    _check_name(watch.name)
    watch.query, watch.notify = watch.query.strip(), watch.notify or DEVELOPMENT
    default = DEFAULT_CHANNEL if watch.thread else EVERY_CHANNEL
    watch.channels[:] = sorted(set(watch.channels)) or [default]
    _check_subject(watch)
    for destination in DESTINATIONS:
        _check_url(destination, getattr(watch, destination))
    if not watch.webhook:
        watch.secret = ""
    elif not watch.secret:
        watch.secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    elif not SHORTEST_SECRET <= len(signing_key(watch.secret)) <= LONGEST_SECRET:
        raise UserError(
            f"secret is whsec_ and {SHORTEST_SECRET} to {LONGEST_SECRET} random bytes in base 64; "
            "leave it out to have one made"
        )
    return watch


def changed(old: Watch, request: UpdateWatchRequest) -> Watch:
    fields = {field.name: value for field, value in old.ListFields()}
    if request.thread and EVERY_CHANNEL in old.channels:
        del fields["channels"]
    for field, value in request.ListFields():
        # A destination that is sent back as it was shown stays as it is.
        if not (field.name in DESTINATIONS and value == getattr(shown(old), field.name)):
            fields[field.name] = value
    return Watch(**fields)


def shown(watch: Watch) -> Watch:
    """With no secret. Whoever has a Slack address can post to it, so a path is secret too."""
    public = Watch()
    public.CopyFrom(watch)
    public.secret = ""
    for destination in DESTINATIONS:
        if url := getattr(watch, destination):
            setattr(public, destination, f"{URL(url).origin()}/…")
    return public


def subject(watch: Watch) -> tuple[object, ...]:
    """All that decides its alerts."""
    return watch.query, watch.thread, list(watch.channels), watch.notify


def _check_name(name: str) -> None:
    # It must be able to stand in a path.
    is_plain = name.isprintable() and name == name.strip() and "/" not in name
    if not (is_plain and name.strip(".") and len(name) <= LONGEST_NAME):
        raise UserError(
            f"a watch needs a name of up to {LONGEST_NAME} characters, "
            "with no slash, and no space at either end"
        )


def _check_subject(watch: Watch) -> None:
    if watch.notify not in NOTIFY:
        raise UserError(f"notify must be one of {', '.join(NOTIFY)}")
    if len(watch.channels) > MAX_CHANNELS:
        raise UserError(f"a watch names at most {MAX_CHANNELS} channels")
    if not all(0 < len(channel) <= LONGEST_URL for channel in watch.channels):
        raise UserError("channels must be the names of channels, or *")
    if watch.query:
        parse_query(watch.query)
    elif not watch.thread:
        raise UserError("a watch needs a query or a thread")
    if watch.thread and (len(watch.channels) > 1 or EVERY_CHANNEL in watch.channels):
        raise UserError("a thread belongs to one channel, so name that one alone")
    if watch.thread and watch.notify == NEW_THREAD:
        raise UserError("a followed thread is no new one; notify on development or article")


def _check_url(destination: str, text: str) -> None:
    if not text:
        return
    try:
        url = URL(text)
        is_usable = url.scheme in ("http", "https") and url.host and url.port
    except ValueError:
        is_usable = False
    if not is_usable or len(text) > LONGEST_URL or text.endswith("/…"):
        raise UserError(
            f"{destination} must be a whole http or https address, "
            f"of at most {LONGEST_URL:,} characters"
        )
