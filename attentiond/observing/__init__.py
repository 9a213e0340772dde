"""Watching people who attend to each other, with no robot among them."""
