"""Private: what every part of the toolkit needs, written once."""
