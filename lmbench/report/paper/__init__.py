"""The two papers' tables, figures and claims, beside what the records show."""
