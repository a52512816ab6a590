"""The CRF over feature templates that `nerlab train` fits by default."""
