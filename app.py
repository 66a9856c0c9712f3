"""Start the demo: `python app.py`."""

from cem_ord_harness.space import serve

if __name__ == "__main__":
    serve()
