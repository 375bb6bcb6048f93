from money import to_cents


def subtotal(lines: list[tuple[str, int]]) -> int:
    return sum(to_cents(price) * count for price, count in lines)
