"""One try at a delivery, and what its answer means."""

import asyncio
import logging
import random
import threading
import time
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus

import aiohttp
from yarl import URL

from newsloom.publisher.webhooks.messages import Delivery
from newsloom.publisher.webhooks.progress import Progress
from newsloom.runtime.metrics import WEBHOOK_DELIVERIES
from newsloom.runtime.outbound import PROXY_ERRORS, Sessions, proxy_problem
from newsloom.runtime.private_networks import PrivateAddress

log = logging.getLogger(__name__)

ANSWER_SECONDS = 15.0
LEASE_SECONDS = 25.0  # renewed before each try, and longer than a try can take
BODY_SECONDS = 0.2  # the status is all that counts

Answer = aiohttp.ClientResponse | str  # or why there was none


def session(
    connector: aiohttp.TCPConnector, proxy: URL | None, is_shared: bool = False
) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        proxy=proxy,
        connector=connector,
        headers={"user-agent": "Newsloom"},
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        # Watches share a session, and one's cookies must not go with another's alerts.
        cookie_jar=aiohttp.DummyCookieJar() if is_shared else None,
    )


async def post(
    sessions: Sessions,
    url: URL,
    delivery: Delivery,
    key: bytes,
    stop: threading.Event,
    *,
    trusted: bool,
) -> Answer:
    """Unsigned if there is no key. The limit is on the whole call, not on each read."""

    async def exchange() -> aiohttp.ClientResponse:
        client = await sessions.to(url, trusted)
        headers = delivery.headers(key, time.time())
        async with client.post(
            url, data=delivery.body, headers=headers, allow_redirects=False
        ) as answer:
            # Reading a short answer to its end lets the connection be used again.
            with suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(BODY_SECONDS):
                    async for _ in answer.content.iter_any():
                        pass
            return answer

    call = asyncio.create_task(exchange())
    deadline = time.monotonic() + ANSWER_SECONDS
    while not (await asyncio.wait([call], timeout=1))[0]:
        if stop.is_set() or time.monotonic() > deadline:
            call.cancel()
    try:
        return "no answer in time" if call.cancelled() else call.result()
    except PrivateAddress as error:
        return str(error)
    except PROXY_ERRORS as error:
        return proxy_problem(error)
    except (aiohttp.ClientError, OSError) as error:
        return type(error).__name__


def cause_of(answer: Answer) -> str:
    return answer if isinstance(answer, str) else str(answer.status)


def judge(progress: Progress, reached: Progress, answer: Answer, name: str) -> Progress:
    retry_after = ""
    if isinstance(answer, aiohttp.ClientResponse):
        if 200 <= answer.status < 300:
            WEBHOOK_DELIVERIES.labels("delivered").inc()
            return reached
        if answer.status == HTTPStatus.GONE:
            WEBHOOK_DELIVERIES.labels("gone").inc()
            log.error("webhook is gone, so it is off", extra={"webhook": name})
            return replace(progress, gone=True)
        retry_after = answer.headers.get("retry-after", "")
    WEBHOOK_DELIVERIES.labels("failed").inc()
    log.warning("webhook failed", extra={"webhook": name, "cause": cause_of(answer)})
    seconds = float(retry_after) if retry_after.isdecimal() else 0
    return progress.failed(time.time(), seconds, random.uniform(0.8, 1.2))
