"""The Java programs below java/: each folder is a pom.xml and the sources that use its jars.

A project with several versions has a folder for each, and its common sources above those.
"""

import hashlib
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from testbed.cache import cache_folder, made_once
from testbed.locks import locked

_PROJECTS = Path(__file__).parent / "java"
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
# Conda's Java has a trust store of its own, without the authorities added to this machine's.
_SYSTEM_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]
_QUICK_START = [
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
]
# Common sources name a package as the newest version does.
_FORMER_PACKAGES = {"fluss/0.7.0": {"org.apache.fluss": "com.alibaba.fluss"}}


def java_command(
    project: str, main: str, heap_megabytes: int, options: Iterable[str] = ()
) -> list[str]:
    return jvm_command(class_path(project), main, heap_megabytes, options)


def jvm_command(
    classes: str, main: str, heap_megabytes: int, options: Iterable[str] = ()
) -> list[str]:
    return [
        "java",
        *_QUICK_START,
        *options,
        f"-Xmx{heap_megabytes}m",
        "-Djava.net.preferIPv4Stack=true",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-cp",
        classes,
        main,
    ]


@cache
def class_path(project: str) -> str:
    pom = _PROJECTS / project / "pom.xml"
    sources = sorted([*pom.parent.glob("*.java"), *pom.parent.parent.glob("*.java")])
    renamed = _FORMER_PACKAGES.get(project, {})
    jars = jars_of(project)
    classes = _cached(
        f"{project}-classes", [pom, *sources], lambda out: _compile(sources, renamed, jars, out)
    )
    return f"{classes}:{jars}/*"


def jars_of(project: str) -> Path:
    """The folder of the jars that its pom.xml names."""
    pom = _PROJECTS / project / "pom.xml"
    return _cached(f"{project}-jars", [pom], lambda out: _fetch_jars(pom, out))


def _cached(name: str, inputs: Iterable[Path], make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, which it does once for each content of `inputs`."""
    name = name.replace("/", "-").replace(".", "_")
    key = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]
    return made_once(cache_folder() / "java" / f"{name}-{key}", make)


def _fetch_jars(pom: Path, out: Path) -> None:
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    trust = [f"-Djavax.net.ssl.trustStore={path}" for path in _SYSTEM_TRUST_STORES if path.exists()]
    env["MAVEN_OPTS"] = " ".join([*trust[:1], env.get("MAVEN_OPTS", "")])
    repository = f"-Dmaven.repo.local={cache_folder() / 'java/repository'}"
    command = ["mvn", "-B", "-q", repository, "-f", str(pom), f"-DoutputDirectory={out}"]
    # Maven does not guard its repository against a second Maven.
    with locked(cache_folder() / "java/repository.lock"):
        subprocess.run([*command, _COPY_JARS], env=env, check=True)


def _compile(sources: list[Path], renamed: Mapping[str, str], jars: Path, out: Path) -> None:
    out.mkdir()
    for source in sources:
        text = source.read_text()
        for package, former in renamed.items():
            text = text.replace(package, former)
        (out / source.name).write_text(text)
    copies = [out / source.name for source in sources]
    subprocess.run(["javac", "-proc:none", "-cp", f"{jars}/*", "-d", out, *copies], check=True)
