"""The tagger that users hold: text in, records out."""
