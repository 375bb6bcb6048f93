def with_tax(cents, percent):
    return cents + round(cents * percent / 100)


def as_text(cents):
    return f"{cents // 100}.{cents % 100:02}"
