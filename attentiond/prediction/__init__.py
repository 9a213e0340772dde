"""Where a person will look (Tamura, Yano and Osumi 2014)."""
