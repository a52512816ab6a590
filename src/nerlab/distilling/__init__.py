"""Making the bundled model: a teacher labels text, and the student learns from it."""
