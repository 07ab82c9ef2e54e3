"""One module for each part of results.md: `measure()` gives its Markdown."""
