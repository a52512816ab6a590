"""Training for users, and making the bundled model."""
