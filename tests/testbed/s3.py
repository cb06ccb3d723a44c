"""An S3 server, SeaweedFS, with one bucket and an Iceberg catalog that checks SigV4."""

import os
import subprocess
from pathlib import Path

from pyarrow.fs import S3FileSystem

from testbed.process import HOST, START_SECONDS, Server, free_port, is_listening

ACCESS_KEY = "testbed"
SECRET_KEY = "testbed-s3-secret"
REGION = "us-east-1"
BUCKET = "warehouse"

# With these, a client finds its credentials and region without asking any other host.
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": ACCESS_KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
    "AWS_REGION": REGION,
    "AWS_EC2_METADATA_DISABLED": "true",
}


class S3(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._ports = {
            f"{service}.{port}": free_port()
            for service in ("master", "volume", "filer", "s3")
            for port in ("port", "port.grpc")
        }
        self.port = self._ports["s3.port"]
        self.endpoint = f"http://{HOST}:{self.port}"
        self.catalog_port = free_port()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        # No flag moves these sockets into our folder.
        for port in self._ports.values():
            for socket in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                socket.unlink()

    def start(self) -> None:
        # Without this, the catalog serves a request whose signature is wrong.
        (self.folder / "iam.json").write_text('{"policy": {"defaultEffect": "Deny"}}')
        command = [
            *("weed", "server", "-s3", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}"),
            *(f"-{name}={port}" for name, port in self._ports.items()),
            *(f"-s3.port.iceberg={self.catalog_port}", "-s3.iam.config=iam.json"),
            *("-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=256"),
            *("-volume.max=100", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0"),
        ]
        self._launch(command, self._takes_objects, {**os.environ, **ENVIRONMENT})

    def properties(self) -> dict[str, str]:
        """What a client needs, by Iceberg's names."""
        return {
            "s3.endpoint": self.endpoint,
            "s3.path-style-access": "true",
            "s3.access-key-id": ACCESS_KEY,
            "s3.secret-access-key": SECRET_KEY,
            "client.region": REGION,
        }

    def filesystem(self) -> S3FileSystem:
        """Its paths are `bucket/key`."""
        return S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
            region=REGION,
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
        )

    def create_table_bucket(self, name: str) -> None:
        """The catalog on `catalog_port` serves it under the prefix `name`."""
        master = f"{HOST}:{self._ports['master.port']}.{self._ports['master.port.grpc']}"
        subprocess.run(
            ["weed", "shell", f"-master={master}"],
            input=f"s3tables.bucket -create -name {name} -account 000000000000\n".encode(),
            cwd=self.folder,
            capture_output=True,
            check=True,
            timeout=START_SECONDS,
        )

    def _takes_objects(self) -> bool:
        if not is_listening(self.port):
            return False
        files = self.filesystem()
        try:
            files.create_dir(BUCKET)
            # A new server takes one object, and then no other for 15 seconds.
            for name in ("first", "second"):
                with files.open_output_stream(f"{BUCKET}/{name}") as out:
                    out.write(b"ready")
        except OSError:
            return False
        return True
