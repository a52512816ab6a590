"""A fine-tuned transformer. It needs the `transformer` extra."""
