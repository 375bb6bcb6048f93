"""Whether a model may be called, and the step that would settle each obstacle."""

from ak_documents.preferences import Permission
from ak_report.view import Block, Note, Row, Table, View

_SOURCES = {"environment": "from the environment", "env-file": "from $AGENTKIT_HOME/.env", None: "is not set"}


def view(permission: Permission, verbose: bool) -> View:
    facts = {
        "provider": permission.provider,
        "model": permission.model,
        "server": permission.base_url,
        "key": f"{permission.api_key_env} {_SOURCES[permission.key_source]}",
        "limits": f"{permission.timeout_seconds:g} s in all, {permission.token_budget:,} tokens a request",
    }
    blocks: list[Block] = [Table(["Setting", "Value"], [Row([name, value]) for name, value in facts.items()])]
    blocks += [Note(f"Missing ({each.code}): {each.message}", [each.hint], "doubt") for each in permission.missing]
    blocks += [Note(f"Ignored: {each}", tone="faint") for each in permission.ignored]
    headline = f"A model call for {permission.consumer} is {'' if permission.permitted else 'not '}permitted"
    return View(headline, "good" if permission.permitted else "doubt", blocks)
