"""The tweet pipeline of Ritter et al. (2011): POS tags, chunks, capitals, spans and types."""
