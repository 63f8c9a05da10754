"""Following a Redis failover, after which the same address leads to the new primary."""

from typing import Any

import redis


def follow_failovers(client: redis.Redis) -> redis.Redis:
    """The demoted server keeps our connections open and refuses every write, so we drop them."""
    pool: Any = client.connection_pool

    class ToPrimary(pool.connection_class):  # type: ignore[misc]
        def read_response(self, *arguments: Any, **options: Any) -> Any:
            try:
                return super().read_response(*arguments, **options)
            except redis.ReadOnlyError:
                self.disconnect()
                pool.disconnect(inuse_connections=False)
                raise redis.ConnectionError("the server is now a replica") from None

    pool.connection_class = ToPrimary
    return client
