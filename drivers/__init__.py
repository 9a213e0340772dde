"""Cameras, heads and the simulated room. Internal: users import `attentiond`."""
