"""Models of working memory: the egocentric map, deictic pointers and known people."""
