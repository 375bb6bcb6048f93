"""Exits 3 for a rate that no country could have."""

import json
import sys
from pathlib import Path

rates = json.loads(Path("tax/rates.json").read_text())
sys.exit(0 if all(0 <= rate < 100 for rate in rates.values()) else 3)
