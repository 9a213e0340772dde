"""Body perception: shoulders, hands and pointing, for a person whose face is known."""
