from contextlib import closing

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.publisher.watches.store import Delivered, WatchStore
from newsloom.publisher.webhooks.progress import Progress


def test_a_deposed_publishers_late_report_sets_no_destination_back(tmp_path):
    reports = [Progress(1, "url"), Progress(5, "url"), Progress(5, "url", failures=1)]
    with closing(WatchStore(tmp_path / "watches")) as store:
        for progress in [*reports, Progress(2, "url"), Progress(1, "url", gone=True)]:
            delivered = Delivered(watch=1, destination="slack", progress=progress.packed())
            store.apply([WatchLogEntry(delivered=delivered)])
        assert store.deliveries[1, "slack"].progress == reports[-1].packed()
