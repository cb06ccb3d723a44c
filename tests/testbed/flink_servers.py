"""The processes of Apache Flink, started as its own scripts would, on 127.0.0.1 only."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from testbed import kafka, registry, s3
from testbed.environments import folder_of_environment
from testbed.jvm import jars_of, jvm_command
from testbed.process import HOST, Server, free_port, is_listening

# Not a whole number of hours from UTC, so that a time read in the JVM's zone shows.
TIME_ZONE = "Asia/Kathmandu"
# In the environment of every process, as a Kubernetes secret's keys would be.
SECRETS = {
    "TEST_CATALOG_TOKEN": "flink-bearer-token",
    "TEST_CATALOG_CREDENTIAL": "flink-client:flink-client-secret",
    "TEST_KAFKA_USERNAME": kafka.USER,
    "TEST_KAFKA_PASSWORD": kafka.PASSWORD,
    "TEST_KAFKA_JAAS": (
        "org.apache.flink.kafka.shaded.org.apache.kafka.common.security.plain.PlainLoginModule"
        f' required username="{kafka.USER}" password="{kafka.PASSWORD}";'
    ),
    "TEST_REGISTRY_USER_INFO": f"{registry.USER}:{registry.PASSWORD}",
    "TEST_REGISTRY_TOKEN": registry.TOKEN,
}

_PROJECT = Path(__file__).parent / "java/flink"
_GATEWAY_JAR = "flink-sql-gateway"
_S3_JAR = "flink-s3-fs-hadoop"
_OPENED = [
    *("java.lang", "java.lang.reflect", "java.io", "java.net", "java.nio", "java.text"),
    *("java.time", "java.util", "java.util.concurrent", "java.util.concurrent.atomic"),
    *("java.util.concurrent.locks", "sun.nio.ch"),
]
_HOST_KEYS = [
    *("jobmanager.rpc.address", "jobmanager.bind-host", "rest.address", "rest.bind-address"),
    *("taskmanager.host", "taskmanager.bind-host"),
    *("sql-gateway.endpoint.rest.address", "sql-gateway.endpoint.rest.bind-address"),
]
# Flink's scripts would work these out from the size of the process.
_TASK_MANAGER_MEMORY = {
    "task.heap.size": "896m",
    "task.off-heap.size": "0b",
    "framework.heap.size": "128m",
    "framework.off-heap.size": "128m",
    "network.min": "64m",
    "network.max": "64m",
    "managed.size": "64m",
    "jvm-metaspace.size": "256m",
    "jvm-overhead.min": "192m",
    "jvm-overhead.max": "192m",
}
_QUICK_AND_PATIENT = {
    # The REST API answers from a cache of this age.
    "web.refresh-interval": "50ms",
    "cluster.registration.error-delay": "200ms",
    "cluster.registration.refused-registration-delay": "200ms",
    "security.delegation.tokens.enabled": False,
    # A busy machine must not cost a task manager its place.
    "heartbeat.timeout": "10min",
    "pekko.ask.timeout": "2min",
}


def local_configuration(storage: s3.S3) -> dict[str, Any]:
    """What any cluster needs on this machine, with ports of its own."""
    return {
        **dict.fromkeys(_HOST_KEYS, HOST),
        "jobmanager.rpc.port": free_port(),
        "rest.port": free_port(),
        "s3.endpoint": storage.endpoint,
        "s3.path.style.access": True,
        "taskmanager.cpu.cores": 1.0,
        **{f"taskmanager.memory.{part}": size for part, size in _TASK_MANAGER_MEMORY.items()},
        **_QUICK_AND_PATIENT,
    }


def gateway_jar() -> Path:
    return _added_jar(_GATEWAY_JAR)


@dataclass(frozen=True)
class JvmSettings:
    heap_megabytes: int = 1024
    # They beat the testbed's own.
    options: Sequence[str] = ()


class FlinkProcess(Server):
    """Runs the class `main`, below org.apache.flink. It is ready once `port`, if any, listens."""

    def __init__(
        self,
        folder: Path,
        main: str,
        configuration: Mapping[str, Any],
        *,
        port: int | None = None,
        arguments: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        jvm: JvmSettings | None = None,
    ) -> None:
        super().__init__(folder)
        self._jvm = jvm or JvmSettings()
        self._main, self._port, self._arguments, self._env = main, port, arguments, env or {}
        (folder / "config.yaml").write_text(yaml.safe_dump(dict(configuration)))
        for place, jar in (("opt", _GATEWAY_JAR), ("plugins/s3", _S3_JAR)):
            (folder / place).mkdir(parents=True)
            (folder / place / _added_jar(jar).name).symlink_to(_added_jar(jar))
        (folder / "tmp").mkdir()

    def start(self) -> None:
        options = [
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
            f"-Djava.io.tmpdir={self.folder / 'tmp'}",
            f"-Dlog4j.configurationFile={_PROJECT / 'log4j2.properties'}",
            f"-Duser.timezone={TIME_ZONE}",
            # With less, loading the classes costs several full collections.
            *("-XX:MetaspaceSize=256m", "-Xmn96m"),
            *self._jvm.options,
        ]
        jars = _library()
        arguments = ["--configDir", str(self.folder), *self._arguments]
        if self._main.endswith("SqlGateway"):
            jars, arguments = [*jars, gateway_jar()], []
        classes = ":".join(map(str, jars))
        main = f"org.apache.flink.{self._main}"
        command = jvm_command(classes, main, self._jvm.heap_megabytes, options)
        self._launch([*command, *arguments], self._is_ready, self._environment())

    def check_alive(self) -> None:
        if self._process is None or self._process.poll() is not None:
            raise RuntimeError(f"{self._main} has ended:\n{self.log_end()}")

    def log_end(self) -> str:
        """Without the frames of stack traces."""
        lines = self.log.read_text(errors="replace").splitlines()
        return "\n".join([line for line in lines if not line.startswith("\t")][-30:])

    def _is_ready(self) -> bool:
        return self._port is None or is_listening(self._port)

    def _environment(self) -> dict[str, str]:
        """Nothing of the user's own AWS, Hadoop or Flink settings is in it."""
        return {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_JAVA_V1_DISABLE_DEPRECATION_ANNOUNCEMENT": "true",
            "FLINK_CONF_DIR": str(self.folder),
            "FLINK_OPT_DIR": str(self.folder / "opt"),
            "FLINK_PLUGINS_DIR": str(self.folder / "plugins"),
            **s3.ENVIRONMENT,
            **SECRETS,
            **self._env,
        }


@cache
def _library() -> list[Path]:
    """A job image's lib folder, in the order of Flink's scripts: by name, and flink-dist last."""
    prefix = folder_of_environment(_PROJECT / "environment.yml")
    jars = [
        *prefix.glob("lib/python3.12/site-packages/pyflink/lib/*.jar"),
        *(jar for jar in _added_jars() if not jar.name.startswith((_GATEWAY_JAR, _S3_JAR))),
    ]
    return sorted(jars, key=lambda jar: (jar.name.startswith("flink-dist"), jar.name))


def _added_jars() -> list[Path]:
    return list(jars_of("flink").glob("*.jar"))


def _added_jar(name: str) -> Path:
    [jar] = (jar for jar in _added_jars() if jar.name.startswith(name))
    return jar
