"""The five actors, their wiring, the two runners and the bus. Internal: users import `attentiond`."""
