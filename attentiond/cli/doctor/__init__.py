"""`attentiond doctor`: what is there, what is wrong with it, and how to put that right. It moves nothing."""
