"""The forms of labelled data, a file for each; `reading.py` chooses among them."""
