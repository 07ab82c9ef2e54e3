"""One run: its settings, its tuning, its record and its model."""
