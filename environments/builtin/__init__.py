"""The worlds that come with peaslab, by subject."""
