"""Hooks for MkDocs, which mkdocs.yml names."""


def on_page_content(html: str, **_: object) -> str:
    """GitHub needs a backslash before the bar of `(1 | ID)` in a table, and MkDocs would show it."""
    return html.replace("\\|", "|")
