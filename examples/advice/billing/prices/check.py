import json
from pathlib import Path

assert all(0 < rate < 100 for rate in json.loads(Path("prices/rates.json").read_text()).values())
