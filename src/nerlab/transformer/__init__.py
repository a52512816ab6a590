"""A fine-tuned transformer. It needs the `transformer` extra; the notebook does not use it."""
