import json
from pathlib import Path

assert 100 + json.loads(Path("prices/rates.json").read_text())["DE"] == 119
