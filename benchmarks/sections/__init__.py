"""One module for each part of docs/speed.md: `measure()` gives its Markdown."""
