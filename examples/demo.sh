#!/bin/sh
# Runs ak on a copy of examples/demo. Needs ak and pytest on PATH, which `make demo` arranges.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/demo/." "$work"
cd "$work"
unset $(git rev-parse --local-env-vars)
git init -q
git checkout -qb main
git add -A
git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false commit -qm "Open the shop"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}
edit() {
    printf '\n# %s\n' "$1"
    git show HEAD:shop/money.py | sed "$2" > shop/money.py
}

echo "# Learn what each test depends on."
show ak test record -q

edit "Tidy with_tax in shop/money.py, without changing what it does." 's|cents \* percent / 100|percent * cents / 100|'
show ak test optimize --base main
show ak test optimize --base main --run -q --output receipt.json
show python -m json.tool receipt.json

edit "Now make it round down, which breaks a test of the cart." 's|round(|int(|'
if show ak test optimize --base main --run --fail-fast; then
    echo "The planted bug was not caught." >&2
    exit 1
fi
printf '\n# The planted bug was caught.\n'
