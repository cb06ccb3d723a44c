"""A real Kubernetes API server with its etcd. No controller runs, so nothing is ever scheduled."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from testbed.certificates import make_certificates
from testbed.environments import folder_of_environment
from testbed.process import HOST, Server, free_port, is_listening
from testbed.waiting import poll

type Manifest = dict[str, Any]

CONTEXT = "test"
# Stands in for the operator's, of which it has the names. It takes any spec.
OPEN_CRD = Path(__file__).with_name("kubernetes-open-crd.yml")

_ENVIRONMENT = Path(__file__).with_name("kubernetes-environment.yml")


def programs() -> Path:
    """The folder with etcd, kube-apiserver and kubectl, which is made on first use."""
    return folder_of_environment(_ENVIRONMENT) / "bin"


class KubectlError(Exception):
    """Its text is what kubectl said."""


class _Etcd(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._port, self._peer_port = free_port(), free_port()
        self.url = f"http://{HOST}:{self._port}"

    def start(self) -> None:
        peer = f"http://{HOST}:{self._peer_port}"
        options = [
            f"--listen-client-urls={self.url}",
            f"--advertise-client-urls={self.url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        ]
        self._launch([programs() / "etcd", *options], lambda: is_listening(self._port), env={})


class Kubernetes(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.port = free_port()
        self._etcd = _Etcd(folder / "etcd")
        self._token = secrets.token_hex()
        self._authority = make_certificates(folder)
        self._running = ExitStack()
        self._config = self.write_config(folder / "kubeconfig")

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._running.close()

    def start(self) -> None:
        self._running.enter_context(self._etcd)
        (self.folder / "tokens.csv").write_text(f"{self._token},tests,tests,system:masters\n")
        new_key = ["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-out", "accounts.key"]
        subprocess.run(new_key, cwd=self.folder, check=True)
        options = [
            f"--etcd-servers={self._etcd.url}",
            f"--bind-address={HOST}",
            f"--advertise-address={HOST}",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--token-auth-file=tokens.csv",
            f"--service-account-issuer=https://{HOST}:{self.port}",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--profiling=false",
        ]
        self._launch([programs() / "kube-apiserver", *options], self._is_ready, env={})

    def write_config(self, file: Path, context: str = CONTEXT, port: int | None = None) -> Path:
        """A kubeconfig with that one context, which is not its current one."""
        cluster = {
            "server": f"https://{HOST}:{port or self.port}",
            "certificate-authority": str(self._authority),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "tests", "cluster": cluster}],
            "users": [{"name": "tests", "user": {"token": self._token}}],
            "contexts": [{"name": context, "context": {"cluster": "tests", "user": "tests"}}],
        }
        file.write_text(json.dumps(config))
        return file

    def environment(self) -> dict[str, str]:
        """With these variables, `kubectl` is ours, and knows no other cluster."""
        return {
            "PATH": f"{programs()}{os.pathsep}{os.environ['PATH']}",
            "KUBECONFIG": str(self._config),
            "KUBECACHEDIR": str(self.folder / "cache"),
            "KUBERC": "off",
        }

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        command = [str(programs() / "kubectl"), f"--context={CONTEXT}", *arguments]
        done = subprocess.run(
            command, input=stdin, env=self.environment(), capture_output=True, text=True
        )
        if done.returncode != 0:
            raise KubectlError(done.stderr)
        return done.stdout

    def install(self, crd: Path) -> None:
        self.kubectl("create", f"--filename={crd}")
        # `kubectl wait` fails on a CRD that has no conditions yet.
        poll(
            lambda: "flinkdeployments" in self.kubectl("api-resources", "--output=name"),
            f"the FlinkDeployment of {crd}",
        )

    def request(self, method: str, path: str, body: Manifest | None = None) -> Any:
        """Calls the API itself, which is quicker than kubectl. A PATCH is a merge patch."""
        kind = "merge-patch+json" if method == "PATCH" else "json"
        request = urllib.request.Request(
            f"https://{HOST}:{self.port}{path}",
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={
                "Authorization": f"Bearer {self._token}",
                "Content-Type": f"application/{kind}",
            },
        )
        trust = ssl.create_default_context(cafile=self._authority)
        # The test authority has no key usage, which only the strict check demands.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        with opener.open(request, timeout=60) as reply:
            is_json = reply.headers.get_content_type() == "application/json"
            return json.load(reply) if is_json else reply.read()

    def new_namespace(self) -> "Namespace":
        name = f"ns-{secrets.token_hex(6)}"
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        return Namespace(self, name)

    def _is_ready(self) -> bool:
        try:
            self.request("GET", "/readyz")
        except OSError:
            return False
        return True


class Namespace:
    def __init__(self, cluster: Kubernetes, name: str) -> None:
        self.cluster, self.name = cluster, name
        self._deployments = f"/apis/flink.apache.org/v1beta1/namespaces/{name}/flinkdeployments"

    def config_maps(self) -> dict[str, Manifest]:
        return self._by_name(f"/api/v1/namespaces/{self.name}/configmaps")

    def deployments(self) -> dict[str, Manifest]:
        return self._by_name(self._deployments)

    def create(self, name: str, spec: Manifest) -> None:
        kind = {"apiVersion": "flink.apache.org/v1beta1", "kind": "FlinkDeployment"}
        self.cluster.request(
            "POST", self._deployments, kind | {"metadata": {"name": name}, "spec": spec}
        )

    def patch(self, name: str, changes: Manifest) -> None:
        self.cluster.request("PATCH", f"{self._deployments}/{name}", changes)

    def set_status(self, name: str, status: Manifest) -> None:
        """As the operator would."""
        self.patch(f"{name}/status", {"status": status})

    def delete(self, name: str) -> None:
        self.cluster.request("DELETE", f"{self._deployments}/{name}")

    def _by_name(self, path: str) -> dict[str, Manifest]:
        return {
            each["metadata"]["name"]: each for each in self.cluster.request("GET", path)["items"]
        }
