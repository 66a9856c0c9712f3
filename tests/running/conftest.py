from baseline_inputs import embedding_cache  # noqa: F401
