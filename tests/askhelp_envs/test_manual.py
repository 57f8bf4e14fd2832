import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["environments.md", "teachers.md"])
def test_the_pages_code_runs(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, flags=re.DOTALL)), names)
    env = names["env"]
    env.reset(seed=0)
    assert env.step(env.action_space.n - 1)[-1]["queried"]
