"""From a file or a download to a table, and from a table to labelled columns."""
