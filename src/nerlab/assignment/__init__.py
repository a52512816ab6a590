"""The graded models and their studies. All of this package is woven into the notebook."""
