"""Records that are told apart by a number, for tests of what is lost or landed twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

from support.contracts import contract
from support.records import assert_rows, encode
from support.timing import PATIENCE_SECONDS


def numbered(numbers):
    return [{"id": number, "note": f"record {number}"} for number in numbers]


def numbered_contract(target, topic=None, **settings):
    fields = {"id": "long!", "note": "string"}
    return contract(fields, target, topic=topic, settings={"commit_interval": "100ms", **settings})


def assert_holds(target, numbers):
    """Each of those records once, and nothing else."""
    __tracebackhide__ = True
    assert_rows(target.rows(), numbered(numbers))


class BackgroundProducer:
    """Runs a subclass's `_send` for as long as a `with` block lasts, and then sets `_stop`."""

    def __init__(self, topic):
        self._topic = topic
        self._stop = threading.Event()

    def __enter__(self):
        self._stop.clear()
        self._thread = ThreadPoolExecutor(1)
        self._sending = self._thread.submit(self._send)
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.shutdown()
        self._sending.result()


class LiveProducer(BackgroundProducer):
    """Sends numbered records to every partition of a topic."""

    _BATCH = 10
    _PAUSE_SECONDS = 0.01
    _LIMIT = 1_000_000

    def __init__(self, topic):
        super().__init__(topic)
        self.sent = 0

    def _send(self):
        kafka, name = self._topic.kafka, self._topic.name
        producer = kafka.producer()
        while self.sent < self._LIMIT and not self._stop.wait(self._PAUSE_SECONDS):
            for record in numbered(range(self.sent, self.sent + self._BATCH)):
                producer.produce(name, encode(record), key=str(record["id"]))
            self.sent += self._BATCH
            producer.poll(0)
        assert producer.flush(PATIENCE_SECONDS) == 0
        assert sum(kafka.end_offsets(name).values()) == self.sent
