"""The classic taggers: most frequent tag, HMM, token and window classifiers."""
