"""Apache Flink 2.1: a session cluster with its SQL Gateway, and application clusters."""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from testbed.flink_jobs import ENDED, FlinkError, Job, ask
from testbed.flink_servers import FlinkProcess, JvmSettings, local_configuration
from testbed.process import HOST, free_port
from testbed.s3 import S3
from testbed.waiting import poll

SQL_DRIVER = "org.apache.flink.table.runtime.application.SqlDriver"

_TASK_MANAGER = "runtime.taskexecutor.TaskManagerRunner"
# A doubled quote within quotes reads as two quoted texts in a row.
_STATEMENT = re.compile(r"""(?:'[^']*'|`[^`]*`|"[^"]*"|--[^\n]*|/\*.*?\*/|[^;])+""", re.DOTALL)
_LEADING_COMMENTS = re.compile(r"(?:\s|--[^\n]*)*")
_OPEN_SET = re.compile(r"EXECUTE\s+STATEMENT\s+SET\b(?!.*;\s*END$)", re.DOTALL | re.IGNORECASE)

type Statements = str | Sequence[str]


def split_script(script: str) -> list[str]:
    """Its statements, of which a statement set is one."""
    statements: list[str] = []
    for text in _STATEMENT.findall(script):
        statement = _LEADING_COMMENTS.sub("", text, count=1).rstrip()
        if statements and _OPEN_SET.match(statements[-1]):
            statements[-1] += f";\n{statement}"
        elif statement:
            statements.append(statement)
    return statements


class _Cluster:
    """A job manager, task managers and perhaps a gateway. It runs within a `with` block."""

    def __init__(self, folder: Path, configuration: Mapping[str, Any]) -> None:
        self.folder = folder
        self.rest_port: int = configuration["rest.port"]
        self.rest_url = f"http://{HOST}:{self.rest_port}"
        self._processes: list[FlinkProcess] = []

    def __enter__(self) -> Self:
        with ExitStack() as running:
            with ThreadPoolExecutor() as threads:
                list(threads.map(running.enter_context, self._processes))
            poll(self._has_all_task_managers, "the task managers")
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def get(self, path: str) -> Any:
        for process in self._processes:
            process.check_alive()
        try:
            return ask(f"{self.rest_url}/{path.lstrip('/')}")
        except OSError as error:
            # A job manager that gives up closes its port long before it ends.
            raise RuntimeError(f"no answer: {self._processes[0].log_end()}") from error

    def all_jobs(self) -> list[Job]:
        """The oldest first."""
        jobs = sorted(self.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])
        return [Job(self.rest_url, job["jid"]) for job in jobs]

    def _add_task_managers(
        self, count: int, configuration: Mapping[str, Any], **options: Any
    ) -> None:
        self._task_managers = count
        self._processes += [
            FlinkProcess(self.folder / f"tasks-{number}", _TASK_MANAGER, configuration, **options)
            for number in range(count)
        ]

    def _has_all_task_managers(self) -> bool:
        try:
            return bool(self.get("overview")["taskmanagers"] == self._task_managers)
        except FlinkError:
            # The port listens before there is a leader.
            return False


class SessionCluster(_Cluster):
    """Spreads each job over its task managers, which `jvm` is for."""

    def __init__(
        self, folder: Path, s3: S3, task_managers: int = 2, jvm: JvmSettings | None = None
    ) -> None:
        self.s3 = s3
        self.gateway_port = free_port()
        self.gateway_url = f"http://{HOST}:{self.gateway_port}"
        configuration = local_configuration(s3) | {
            "sql-gateway.endpoint.rest.port": self.gateway_port,
            "taskmanager.numberOfTaskSlots": 8,
            "taskmanager.load-balance.mode": "SLOTS",
        }
        super().__init__(folder, configuration)
        manager = "runtime.entrypoint.StandaloneSessionClusterEntrypoint"
        gateway = "table.gateway.SqlGateway"
        self._gateway = FlinkProcess(
            folder / "gateway", gateway, configuration, port=self.gateway_port
        )
        self._processes += [
            FlinkProcess(folder / "jobs", manager, configuration, port=self.rest_port),
            self._gateway,
        ]
        self._add_task_managers(task_managers, configuration, jvm=jvm)

    def working_pids(self) -> list[int]:
        """Those of the job manager and the task managers."""
        return [process.pid for process in self._processes if process is not self._gateway]


class Application(_Cluster):
    """Runs one program, as the Kubernetes operator would, on one task manager."""

    def __init__(
        self,
        folder: Path,
        s3: S3,
        arguments: Sequence[str],
        configuration: Mapping[str, Any],
        *,
        entry_class: str = SQL_DRIVER,
        jar: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        configuration = {
            **local_configuration(s3),
            # As the operator has it, so that a job that has ended can still be asked about.
            "execution.shutdown-on-application-finish": False,
            "user.artifacts.base-dir": str(folder / "artifacts"),
            **configuration,
        }
        jars = ["--jars", f"local://{jar}"] if jar else []
        super().__init__(folder, configuration)
        manager = FlinkProcess(
            folder / "jobs",
            "container.entrypoint.StandaloneApplicationClusterEntryPoint",
            configuration,
            port=self.rest_port,
            # --jars takes every word up to the next option that it knows.
            arguments=[*jars, "--job-classname", entry_class, *arguments],
            env=env,
        )
        self.log = manager.log
        self._processes.append(manager)
        self._add_task_managers(1, configuration, env=env)

    def job(self) -> Job:
        """Waits until the program has submitted it."""
        return poll(self.all_jobs, "the application's job")[0]


class Flink:
    """One test's view of a session cluster. The jobs that begin in its `with` block end with it."""

    def __init__(self, cluster: SessionCluster) -> None:
        self._cluster = cluster
        self.gateway_url, self.gateway_port = cluster.gateway_url, cluster.gateway_port
        self.rest_url, self.rest_port = cluster.rest_url, cluster.rest_port
        self._earlier = set(cluster.all_jobs())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for job in self.jobs():
            job.cancel()

    def get(self, path: str) -> Any:
        return self._cluster.get(path)

    def job(self, job_id: str) -> Job:
        return Job(self.rest_url, job_id)

    def jobs(self, name: str | None = None) -> list[Job]:
        """The oldest first."""
        jobs = (job for job in self._cluster.all_jobs() if job not in self._earlier)
        return [job for job in jobs if name is None or job.name == name]

    def wait_for_job(self, name: str | None = None) -> Job:
        """The newest that has not ended, once there is one."""
        return poll(lambda: [j for j in self.jobs(name) if j.state() not in ENDED], "a job")[-1]

    def execute(
        self, statements: Statements, configuration: Mapping[str, str] | None = None
    ) -> list[list[Any]]:
        """Runs them in one new session of the gateway, and gives the rows of the last."""
        opened = ask(f"{self.gateway_url}/v3/sessions", {"properties": dict(configuration or {})})
        session = f"{self.gateway_url}/v3/sessions/{opened['sessionHandle']}"
        try:
            listed = split_script(statements) if isinstance(statements, str) else statements
            return [self._rows_of(session, statement) for statement in listed][-1]
        finally:
            ask(session, method="DELETE")

    def submit(self, statements: Statements, configuration: Mapping[str, str] | None = None) -> Job:
        """The same, if the last starts a job."""
        [[job_id]] = self.execute(statements, configuration)
        return self.job(job_id)

    @contextmanager
    def run_application(
        self, arguments: Sequence[str], configuration: Mapping[str, Any], **options: Any
    ) -> Iterator[Application]:
        folder = self._cluster.folder / f"application-{uuid.uuid4().hex[:8]}"
        with Application(folder, self._cluster.s3, arguments, configuration, **options) as running:
            yield running

    def _rows_of(self, session: str, statement: str) -> list[list[Any]]:
        operation = ask(f"{session}/statements", {"statement": statement})["operationHandle"]
        url = f"{session}/operations/{operation}/result/0"
        rows: list[list[Any]] = []

        def is_read() -> bool:
            nonlocal url
            while (page := ask(url))["resultType"] != "EOS":
                url = self.gateway_url + page["nextResultUri"]
                if page["resultType"] == "NOT_READY" or not page["results"]["data"]:
                    return False
                rows.extend(row["fields"] for row in page["results"]["data"])
            return True

        poll(is_read, f"the end of {statement}")
        return rows
