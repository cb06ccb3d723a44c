"""Writes a streamt project, and exports it."""

import textwrap

import yaml

HEAD = {"apiVersion": "streamt.dev/v1alpha1", "project": {"name": "shop", "version": "1.0.0"}}
RUNTIME = {"kafka": {"bootstrap_servers": "127.0.0.1:9"}}
COLUMNS = [{"name": "id"}]
SOURCE = {"name": "orders", "topic": "orders.v1", "columns": COLUMNS}


class Project:
    """In the folder where `weir` runs. It starts valid, with one source."""

    def __init__(self, weir):
        self._weir = weir
        self.define()

    def write(self, name, content):
        """Text is written less its indentation, and all else as YAML."""
        path = self._weir.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_text(
            textwrap.dedent(content) if is_text else yaml.safe_dump(content, sort_keys=False)
        )

    def define(self, without=(), **sections):
        document = HEAD | {"runtime": RUNTIME, "sources": [SOURCE]} | sections
        self.write("stream_project.yml", {k: v for k, v in document.items() if k not in without})

    def export(self, *flags, env=None, output="json", **options):
        command = ["--output", output, "docs", "odcs", "--contract-id", "id", "--status", "active"]
        return self._weir(*command, *flags, env={"STREAMT_ENV": None, **(env or {})}, **options)

    def objects(self, *flags, **options):
        """The schema objects, by name."""
        schema = self.export(*flags, **options).data["document"]["schema"]
        return {each["name"]: each for each in schema}

    def refusal(self, *flags, code="E501_PARSE_ERROR", **options):
        """The message of the only error."""
        outcome = self.export(*flags, expect=1, **options)
        assert (outcome.error_codes, outcome.data) == ([code], {}), outcome.errors
        return outcome.errors[0]["message"]

    def notices(self, *flags, **options):
        warnings = self.export(*flags, **options).warnings
        return [each["message"] for each in warnings if each["code"] == "W000_WARNING"]
