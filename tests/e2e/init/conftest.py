import json
import shlex
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import pytest
import yaml

from support.program import REPOSITORY, Outcome, Weir
from testbed.packages import DATA_PRODUCT_FORGE
from testbed.tables import LocalTable


def _patched(target, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    merged = target | {key: _patched(target.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in merged.items() if patch.get(key, True) is not None}


@pytest.fixture(scope="session")
def fluid_validator():
    official = DATA_PRODUCT_FORGE.folder() / "fluid_build/schemas/fluid-schema-0.7.6.json"
    overlay = REPOSITORY / "src/weir/dialect/fluid/overlay-0.7.7.json"
    schema = _patched(json.loads(official.read_text()), json.loads(overlay.read_text()))
    return jsonschema.Draft202012Validator(schema)


@dataclass
class Initialised:
    """A file that `weir init` wrote, and what it said."""

    weir: Weir
    path: Path
    outcome: Outcome
    env: dict | None

    @property
    def text(self):
        return self.path.read_text()

    @property
    def document(self):
        return yaml.safe_load(self.text)

    @property
    def kind(self):
        return "contract" if "fluidVersion" in self.document else "pipeline"

    @property
    def table(self):
        *_, database, table = Path(self.outcome.data["target"]).parts
        return LocalTable(self.path.parent / "warehouse", database, table)

    def run(self, **options):
        """The next command, exactly as it was suggested."""
        program, *arguments = shlex.split(self.outcome.data["next"])
        assert program == "weir"
        return self.weir(*arguments, env=self.env, **options)

    def landed(self, **options):
        self.run(**options)
        return self.table.rows()


@pytest.fixture
def init(weir, fluid_validator):
    """Whatever it writes must validate with no warning; a contract also by Python's jsonschema."""

    def write(*arguments, out="new.yaml", env=None, **options):
        outcome = weir.json("init", *arguments, "--out", out, **options)
        made = Initialised(weir, weir.folder / out, outcome, env)
        assert weir.json("validate", out, env=env).warnings == []
        assert outcome.data["kind"] == made.kind
        assert outcome.data["text"] == made.text
        if made.kind == "contract":
            fluid_validator.validate(made.document)
        return made

    return write
