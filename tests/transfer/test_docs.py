import json
import re
from pathlib import Path

from tests.transfer.conftest import stored

MANUAL = Path(__file__).parents[2] / "docs/import-export.md"


def test_the_manuals_item_imports_unchanged(load):
    [example] = re.findall(r"```json\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    load(example)
    assert stored() == [json.loads(example)]
