"""Tables, figures and the page. No statistic is computed here."""
