"""Face perception: finding faces, following them through video, and reading where they look."""
