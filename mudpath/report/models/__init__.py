"""The summary, page, methods and figures of `fit`, `predict` and `contrast`."""
