"""Which loss and which optimizer train this classifier best, for the CPU time they cost?"""

__version__ = "0.1.0"
