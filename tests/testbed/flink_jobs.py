"""A Flink job, seen through the REST API of its cluster."""

import json
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any

from testbed.process import START_SECONDS
from testbed.s3 import BUCKET
from testbed.waiting import poll

ENDED = ("FINISHED", "CANCELED", "FAILED")

_WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class FlinkError(Exception):
    """Its text is Flink's stack trace."""


def ask(url: str, body: Any = None, method: str | None = None) -> Any:
    """One request to a job manager or a gateway."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        with _WITHOUT_PROXY.open(request, timeout=START_SECONDS) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        with error:
            raise FlinkError("\n".join(json.load(error)["errors"])) from None


class Job:
    def __init__(self, rest_url: str, job_id: str) -> None:
        self.id = job_id
        self._url = f"{rest_url}/jobs/{job_id}"

    def __repr__(self) -> str:
        return f"Job({self.id})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Job) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def name(self) -> str:
        return str(self.details()["name"])

    def details(self) -> Any:
        return ask(self._url)

    def state(self) -> str:
        return str(ask(f"{self._url}/status")["status"])

    def configuration(self) -> Any:
        """Its parallelism and restart strategy, and how it takes `checkpoints`."""
        checkpoints = ask(f"{self._url}/checkpoints/config")
        return ask(f"{self._url}/config")["execution-config"] | {"checkpoints": checkpoints}

    def checkpoints(self) -> Any:
        return ask(f"{self._url}/checkpoints")

    def subtasks(self, vertex: int = 0) -> list[Any]:
        """Those of the source, by default."""
        vertex_id = self.details()["vertices"][vertex]["id"]
        return list(ask(f"{self._url}/vertices/{vertex_id}")["subtasks"])

    def task_managers(self) -> set[str]:
        """Those that run the source."""
        return {subtask["taskmanager-id"] for subtask in self.subtasks()}

    def exceptions(self) -> list[str]:
        """Stack traces, the newest first."""
        history = ask(f"{self._url}/exceptions")["exceptionHistory"]
        return [entry["stacktrace"] for entry in history["entries"]]

    def wait(self, *states: str) -> str:
        def reached() -> str | None:
            state = self.state()
            if state in ENDED and state not in states:
                raise FlinkError("\n".join([f"the job is {state}", *self.exceptions()[-1:]]))
            return state if state in states else None

        return poll(reached, f"{self} to be {' or '.join(states)}")

    def until[T](self, check: Callable[[], T | None]) -> T:
        """Polls `check`, but fails at once if the job throws or ends first."""

        def check_while_well() -> T | None:
            state = self.state()
            thrown = [] if state == "INITIALIZING" else self.exceptions()
            if not (result := check()) and (thrown or state in ENDED):
                raise FlinkError("\n".join([f"the job is {state}", *thrown[-1:]]))
            return result

        return poll(check_while_well, f"a check beside {self}")

    def wait_for_checkpoint(self) -> str:
        """The path of one that begins after this call."""
        self.wait("RUNNING")
        begun = max((each["id"] for each in self.checkpoints()["history"]), default=0)

        def path() -> str | None:
            latest = self.checkpoints()["latest"]["completed"]
            return latest["external_path"] if latest and latest["id"] > begun else None

        return self.until(path)

    def cancel(self) -> None:
        try:
            ask(f"{self._url}?mode=cancel", method="PATCH")
        except FlinkError:
            if self.state() not in (*ENDED, "FAILING", "CANCELLING"):
                raise
        self.wait(*ENDED)

    def stop(self, folder: str | None = f"s3://{BUCKET}/savepoints") -> str:
        """Stops with a savepoint, and gives its path. None is the cluster's own folder."""
        self.until(self._all_tasks_run)
        request = ask(f"{self._url}/stop", {"targetDirectory": folder})["request-id"]
        url = f"{self._url}/savepoints/{request}"
        outcome = poll(lambda: ask(url).get("operation"), f"a savepoint of {self}")
        if "location" not in outcome:
            raise FlinkError(outcome["failure-cause"]["stack-trace"])
        self.wait("FINISHED")
        return str(outcome["location"])

    def _all_tasks_run(self) -> bool:
        vertices = self.details()["vertices"]
        return bool(vertices) and all(
            vertex["tasks"]["RUNNING"] == vertex["parallelism"] for vertex in vertices
        )
