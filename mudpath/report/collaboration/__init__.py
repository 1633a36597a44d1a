"""The summary, page, methods and figures of `enrich` and `collaborate`."""
