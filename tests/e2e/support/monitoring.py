"""A run's /metrics and /healthz, as Prometheus and a probe see them."""

import http.client
import re
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from support.timing import PATIENCE_SECONDS
from testbed.process import HOST


class Monitored:
    """Starts `weir run`, listening on a port of its own choice."""

    def __init__(self, weir, *arguments, **options):
        self.running = weir.start("run", *arguments, "--listen", "0", **options)
        announced = re.compile(rf"/healthz on http://{re.escape(HOST)}:(\d+)")
        self.port = int(self.running.until(lambda: announced.search(self.running.stderr))[1])
        self.until = self.running.until

    def request(self, path, method="GET"):
        """The status and the body."""
        with closing(http.client.HTTPConnection(HOST, self.port, PATIENCE_SECONDS)) as connection:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def health(self):
        return self.request("/healthz")[0]

    def families(self):
        status, text = self.request("/metrics")
        assert status == 200
        return list(text_string_to_metric_families(text))

    def by(self, label, name):
        """The values of one metric, by a label's."""
        samples = (sample for family in self.families() for sample in family.samples)
        return {each.labels.get(label): each.value for each in samples if each.name == name}

    def value(self, name):
        (value,) = self.by("output", name).values()
        return value

    def lag(self):
        return self.by("partition", "weir_lag_records")


def transact(topic, values, *, commit):
    """Writes `values` to partition 0 in one transaction, which ends with a marker."""
    producer = topic.kafka.producer({"transactional.id": topic.name})
    producer.init_transactions(PATIENCE_SECONDS)
    producer.begin_transaction()
    for value in values:
        producer.produce(topic.name, value, partition=0)
    assert producer.flush(PATIENCE_SECONDS) == 0
    (producer.commit_transaction if commit else producer.abort_transaction)(PATIENCE_SECONDS)
