"""The library's feature templates, and the lexicon behind them."""
