import socket
from contextlib import suppress

import redis

from newsloom.runtime.cluster import TRANSIENT, Cluster
from newsloom.runtime.state.protocol import Conflict
from newsloom.runtime.state.redis import RedisState
from scripts.local.process import spare_port
from scripts.local.servers import Redis
from scripts.local.services import settings_for
from tests.fixtures.servers import running


def test_connections_leave_a_demoted_primary(tmp_path, monkeypatch):
    with running(Redis, tmp_path / "old") as old, running(Redis, tmp_path / "new") as new:
        primary, look_up = old, socket.getaddrinfo
        direct = [each.client() for each in (old, new)]
        assert all(each.ping() for each in direct)
        # As a managed service does, one name leads to whichever is the primary.
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda _, __, *rest: look_up("127.0.0.1", primary.port, *rest)
        )
        cluster = Cluster(settings_for(f"127.0.0.1:{spare_port()}", "redis://primary.invalid:1"))
        client, state = cluster.redis(), RedisState(cluster, "state")
        writes = [
            lambda: client.set("key", 1),
            lambda: client.eval("return redis.call('set', KEYS[1], 1)", 1, "key"),
            lambda: state.commit("us", 0, 0, {"table": {b"field": b"value"}}),
        ]
        for write in writes:
            primary = old
            direct[0].execute_command("REPLICAOF", "NO", "ONE")
            for each in direct:
                each.hset(cluster.key("state"), "owner", "us")
            pool: redis.ConnectionPool = client.connection_pool
            pool.disconnect()
            for connection in [pool.get_connection() for _ in range(3)]:
                pool.release(connection)
            direct[0].execute_command("REPLICAOF", "127.0.0.1", new.port)
            primary = new
            with suppress(*TRANSIENT, Conflict):
                write()
            write()
            assert client.info("server")["tcp_port"] == new.port
