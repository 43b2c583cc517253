"""The term's record: every entry so far. All other files of a grades folder are made from it."""
