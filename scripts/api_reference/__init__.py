"""The readers of the two languages, and the Markdown that they share."""
