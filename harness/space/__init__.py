"""The demo's page, and the Hub Space that holds it. Only the page needs Gradio."""

import sys
from importlib.util import find_spec

NEEDS_DEMO = 'This needs the demo extra. In a clone of cem-ord, run: pip install ".[demo]"'


def serve() -> None:
    """Run the demo until it is interrupted."""
    if find_spec("gradio") is None:
        sys.exit(f"error: {NEEDS_DEMO}")
    from .server import launch

    launch()
