"""The dashboard: a web page that shows a `Feed`. docs/quick-start.md explains it."""
