import json
from pathlib import Path

from cart import subtotal
from tax import percent


def total(lines: list[tuple[str, int]], country: str) -> int:
    shipping = json.loads(Path("settings.json").read_text())["shipping"]
    return subtotal(lines) * (100 + percent(country)) // 100 + shipping
