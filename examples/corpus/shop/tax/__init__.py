import json
from pathlib import Path


def percent(country: str) -> int:
    return json.loads(Path(__file__).with_name("rates.json").read_text())[country]
