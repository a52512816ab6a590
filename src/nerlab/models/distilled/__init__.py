"""The bundled model: a small network that has learnt from a transformer, and runs on NumPy."""
