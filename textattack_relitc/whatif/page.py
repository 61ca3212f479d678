"""The view's scripts and styles, the report's and its own, for a browser or a notebook."""

from textattack_relitc.report.page import assets, script_hash

_SCRIPTS = ("elements", "wording", "passages", "whatif/scores", "whatif/results", "whatif/view")
_STYLES = ("theme", "layout", "rows", "whatif/view")


def document() -> str:
    script = assets([*_SCRIPTS, "whatif/browser"], "js")
    policy = (
        "default-src 'none'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "
        f"script-src 'sha256-{script_hash(script)}'"
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<title>What if · textattack-relitc</title><link rel="icon" href="data:,">'
        f"<style>{assets(_STYLES, 'css')}</style>"
        f"<body><noscript>This page needs JavaScript.</noscript>"
        f"<script>{script}</script></body></html>"
    )


def module() -> str:
    return assets([*_SCRIPTS, "whatif/notebook"], "js")


def shadow_styles() -> str:
    """In a notebook the view has a shadow root, so that its styles stay its own."""
    return assets(_STYLES, "css").replace(":root", ":host").replace("body {", ".what-if {")
